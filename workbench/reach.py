"""Which addresses the workbench may call. A lead types the address, so private networks need the operator's word."""

import os
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from workbench.errors import Refused

NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


class CallFailed(Refused):
    """A call gave no usable reply. If it is `passing`, trying again may help, after `wait` seconds if that is known."""

    def __init__(self, message: str, *, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(message)
        self.passing, self.wait = passing, wait


class OutOfReach(CallFailed):
    """No call to this address can succeed from here."""


@dataclass(frozen=True)
class Reach:
    allowed: tuple[str, ...] = ()  # Host names, addresses and networks that may be called although they are private.
    anywhere: bool = False  # The operator chose the address, on the command line.

    @classmethod
    def of_server(cls) -> "Reach":
        return cls(tuple(os.environ.get("WORKBENCH_ALLOW_PRIVATE", "").lower().replace(",", " ").split()))

    def addresses(self, host: str, port: int) -> list[str]:
        """The host's addresses that may be called. Connect to one of these, since a second look-up could differ."""
        try:
            found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError, OverflowError) as error:
            passing = getattr(error, "errno", None) == socket.EAI_AGAIN
            raise CallFailed(f"The host '{host}' cannot be found.", passing=passing) from None
        if permitted := [address for address in dict.fromkeys(found) if self.permits(host, address)]:
            return permitted
        raise OutOfReach(f"'{host}' is on a private network. The operator can allow it in WORKBENCH_ALLOW_PRIVATE.")

    def permits(self, host: str, address: str) -> bool:
        number = _unwrapped(ip_address(address))
        if self.anywhere or host.lower() in self.allowed or _is_public(number):
            return True
        for each in self.allowed:
            with suppress(ValueError):
                if number in ip_network(each, strict=False):
                    return True
        return False


def _is_public(number: IPv4Address | IPv6Address) -> bool:
    """`is_global` alone lets through multicast, site-local and several translated addresses."""
    if isinstance(number, IPv6Address):
        return number.is_global and number in GLOBAL_UNICAST
    return number.is_global and not number.is_multicast and number not in PROTOCOL_ASSIGNMENTS


def _unwrapped(number: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(number, IPv4Address):
        return number
    return IPv4Address(number.packed[-4:]) if number in NAT64 else number.ipv4_mapped or number.sixtofour or number
