package moot_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestTheConsoleTakesOnlyWholeFiles(t *testing.T) {
	node := start(t, local(t))
	c, root := owner(t, node), node.URL()+"/console/"
	_, header, _ := visit(t, root+"_signin", url.Values{"secret": {must(node.OwnerToken())(t)}})
	cookie := must(http.ParseSetCookie(header.Get("Set-Cookie")))(t)
	send := func(key, body string) string {
		req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, root+"default/tables", strings.NewReader(body)))(t)
		req.Close = true
		req.Header = http.Header{"Content-Type": {"multipart/form-data; boundary=B"}, "Moot-Console": {"1"}, "Idempotency-Key": {key}}
		req.AddCookie(cookie)
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return string(must(io.ReadAll(resp.Body))(t))
	}
	const part, end = "--B\r\nContent-Disposition: form-data; name=", "--B--\r\n"
	file := func(name string) string { return part + `"file"; filename="` + name + "\"\r\n\r\na,b\n1,2\n\r\n" }

	for _, form := range []struct{ key, body, want string }{
		{"again", file("a.csv") + file("b.csv") + end, "uploaded=b"},
		{"again", file("a.csv") + file("b.csv") + end, "uploaded=b"},
		{"", file("c.csv") + file("c.tsv") + end, "c.tsv was not uploaded: another of the files"},
		{"", file("d.csv") + file("cut.csv"), "did not arrive whole: send it again. These were uploaded, and need not be sent again: d."},
		{"", part + "\"header_line\"\r\n\r\nfirst\r\n" + file("e.csv") + end, "give a number from 1"},
		{"", file("") + end, "no file is chosen"},
	} {
		if got := send(form.key, form.body); !strings.Contains(got, form.want) {
			t.Errorf("got %s, want %q", got, form.want)
		}
	}
	var got []string
	for _, table := range must(c.TableList(t.Context(), contracts.ListTables{}))(t).Items {
		got = append(got, fmt.Sprint(table.Name, table.Version))
	}
	if want := "a1 b1 c1 d1"; strings.Join(got, " ") != want {
		t.Errorf("the tables and their versions are %q, want %s", got, want)
	}
}
