"""What /metrics reports, beside the process's own figures. No label names a person, a server or a channel."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Histogram("earshot_request_seconds", "Time to make a reply", ["feature", "outcome"])
TOKENS = Counter("earshot_model_tokens", "Tokens sent to and received from a model", ["model"])
MODEL_FAILURES = Counter("earshot_model_failures", "Calls to a model that failed", ["model"])
JOB_FAILURES = Counter("earshot_job_failures", "Runs of a background job that failed", ["job"])
EVENTS = Counter("earshot_events", "Events heard from Discord", ["event"])
BACKLOG = Gauge("earshot_backlog", "Work that is waiting", ["queue"])
SERVERS = Gauge("earshot_servers", "Servers on this process's shards")
TASKS = Gauge("earshot_tasks", "Tasks on the event loop")
LAST_BACKUP = Gauge("earshot_last_backup_timestamp_seconds", "When the newest backup was made")
