package outbound

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyAddressesOfTheInternetArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2606:4700::1111
			::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.1 172.16.0.0 172.31.255.255
			192.0.0.8 192.168.1.1 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
			:: ::1 fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1 2001:db8::1%eth0 2001:0:101:101::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1
			64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1.1.1.1 2002:7f00:1:: 2002:c0a8:101::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if Public(netip.MustParseAddr(address)) != want {
				t.Errorf("%s is public: %t", address, !want)
			}
		}
	}
	if Public(netip.Addr{}) {
		t.Error("no address is a public one")
	}
}

func TestLoopbackIsReachedOnlyIfAllowedAndNoRedirectIsFollowed(t *testing.T) {
	var requests atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer receiver.Close()
	get := func(allow bool, url string) (int, error) {
		client := NewClient(allow)
		defer client.CloseIdleConnections()
		if client.Transport.(*http.Transport).Proxy != nil {
			t.Error("the client may use a proxy")
		}
		resp, err := client.Get(url)
		if err != nil {
			return 0, err
		}
		return resp.StatusCode, resp.Body.Close()
	}
	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		if _, err := get(false, strings.Replace(receiver.URL, "127.0.0.1", host, 1)); !errors.Is(err, ErrPrivate) {
			t.Errorf("%s: %v", host, err)
		}
	}
	if status, err := get(true, receiver.URL); err != nil || status != http.StatusTemporaryRedirect || requests.Load() != 1 {
		t.Errorf("got %d, %v, after %d requests", status, err, requests.Load())
	}
}

func TestRetryAfterIsSecondsOrADateAndAtMostADay(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "90": 90 * time.Second, "18446744073709551615": 24 * time.Hour,
		"Tue, 01 Jan 2030 00:10:00 GMT": 10 * time.Minute, "Mon, 01 Jan 2029 00:00:00 GMT": 0, "Fri, 01 Jan 9999 00:00:00 GMT": 24 * time.Hour,
	} {
		if got := RetryAfter(header, now); got != want {
			t.Errorf("%q is %v, want %v", header, got, want)
		}
	}
}
