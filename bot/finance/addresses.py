"""Checks wallets' addresses, each by its own checksum."""

import re
from contextlib import suppress

import base58
import bech32m
from eth_hash.auto import keccak

_MAIN_NETWORK = (0, 5)  # the version bytes of an address that begins with 1, and with 3


def checksummed(address: str) -> str:
    """With EIP-55's capitals, if it is Ethereum's."""
    if not address.startswith("0x"):
        return address
    digits = address[2:].lower()
    marks = keccak(digits.encode()).hex()
    return "0x" + "".join(digit.upper() if mark >= "8" else digit for digit, mark in zip(digits, marks, strict=False))


def ethereum_address(typed: str) -> str | None:
    """Checksummed, if it is sound. The checksum is in the capitals, so an address in one case has none to check."""
    if not re.fullmatch(r"0x[0-9a-fA-F]{40}", typed):
        return None
    address = checksummed(typed)
    return address if typed in (address, typed.lower(), "0x" + typed[2:].upper()) else None


def bitcoin_address(typed: str) -> str | None:
    """In its usual case, if it is sound."""
    with suppress(ValueError):
        if typed.lower().startswith("bc1"):
            bech32m.decode("bc", typed)
            return typed.lower()
        payload = base58.b58decode_check(typed)
        if len(payload) == 21 and payload[0] in _MAIN_NETWORK:
            return typed
    return None
