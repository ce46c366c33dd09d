import gzip
import time
import tracemalloc

import pytest

from tests.mocks import MockServer, Response
from tests.rankers.asking import LOOPBACK
from workbench.outbound import Caller
from workbench.reach import CallFailed, Reach


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::", "::1", "fd00::1", "fe80::1%eth0", "fec0::1", "ff0e::1", "255.255.255.255", "192.0.0.8"),
        *(
            "::ffff:10.0.0.1",
            "64:ff9b::10.0.0.1",
            "64:ff9b:1::10.0.0.1",
            "2002:a00:1::",
            "::10.0.0.1",
            "::ffff:0:a00:1",
        ),
    ],
)
def test_an_address_that_is_not_public_needs_the_operators_word(address):
    assert not Reach().permits("host", address)
    assert Reach(anywhere=True).permits("host", address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14", "64:ff9b::93.184.215.14"])
def test_a_public_address_is_permitted(address):
    assert Reach().permits("host", address)


def test_the_operator_allows_names_addresses_and_networks(monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "Search.Internal, 10.1.0.0/16 192.168.0.7")
    reach = Reach.of_server()
    assert reach.permits("search.internal", "172.16.0.1")
    permitted = [reach.permits("other", each) for each in ("10.1.9.9", "10.2.0.1", "192.168.0.7", "192.168.0.8")]
    assert permitted == [True, False, True, False]


def test_a_reply_that_trickles_ends_at_the_deadline(mock):
    def drops():
        for _ in range(200):
            time.sleep(0.05)
            yield b" "

    mock.reply, began = Response(drops()), time.monotonic()
    with Caller(LOOPBACK, deadline=0.3) as caller, pytest.raises(CallFailed, match=r"within 0\.3 seconds") as failure:
        caller.call("GET", mock.url)
    assert failure.value.passing
    assert time.monotonic() - began < 5


def test_a_reply_may_reach_the_size_limit_but_not_pass_it(mock):
    with Caller(LOOPBACK, most_bytes=1000) as caller:
        mock.reply = b"x" * 1000
        assert len(caller.call("GET", mock.url).body) == 1000
        mock.reply += b"x"
        with pytest.raises(CallFailed, match="larger"):
            caller.call("GET", mock.url)


def test_a_compressed_reply_is_stopped_before_it_is_all_unpacked(mock):
    mock.reply = Response(gzip.compress(bytes(30_000_000), 6), headers={"Content-Encoding": "gzip"})
    with Caller(LOOPBACK, most_bytes=100_000) as caller:
        tracemalloc.start()
        try:
            with pytest.raises(CallFailed, match="larger"):
                caller.call("GET", mock.url)
            assert tracemalloc.get_traced_memory()[1] < 10_000_000
        finally:
            tracemalloc.stop()


def test_a_reply_that_breaks_off_is_a_passing_failure(mock):
    mock.reply = Response(iter([b"[1"]), headers={"Content-Length": 100})
    with Caller(LOOPBACK) as caller, pytest.raises(CallFailed) as failure:
        caller.call("GET", mock.url)
    assert failure.value.passing


def test_a_redirect_is_not_followed(mock):
    with MockServer() as other, Caller(LOOPBACK) as caller:
        mock.reply = Response(status=307, headers={"Location": other.url})
        with pytest.raises(CallFailed, match="redirect"):
            caller.call("GET", mock.url).json()
    assert other.received == []


def test_a_cookie_is_not_sent_back(mock):
    mock.reply = Response(headers={"Set-Cookie": "visit=1"})
    with Caller(LOOPBACK) as caller:
        caller.call("GET", mock.url)
        caller.call("GET", mock.url)
    assert mock.received[1].headers["Cookie"] is None


def test_proxy_variables_are_ignored(mock, monkeypatch):
    with MockServer() as proxy:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url)
        with Caller(LOOPBACK) as caller:
            caller.call("GET", mock.url)
    assert (len(mock.received), proxy.received) == (1, [])


def test_a_header_that_is_not_valid_is_not_quoted(mock):
    with Caller(LOOPBACK) as caller, pytest.raises(CallFailed) as failure:
        caller.call("GET", mock.url, headers={"X-Key": "hush\nhush"})
    assert "hush" not in str(failure.value)
