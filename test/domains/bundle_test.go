package domains_test

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// reseal gives a changed bundle the right last line.
func reseal(bundle string) string {
	content := bundle[:strings.LastIndex(bundle, `{"end":`)]
	sum := sha256.Sum256([]byte(content))
	return content + string(contracts.BundleEnd(int64(strings.Count(content, "\n")-1), sum[:]))
}

func (u user) send(method, path, body string) string {
	req := must(http.NewRequestWithContext(u.t.Context(), method, u.node.URL()+path, strings.NewReader(body)))(u.t)
	req.Header.Set("Authorization", "Bearer "+u.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		u.t.Fatal(err)
	}
	defer resp.Body.Close()
	return string(must(io.ReadAll(resp.Body))(u.t))
}

func TestBundles(t *testing.T) {
	t.Parallel()
	here, there := start(t), start(t)
	old := newDomain(t, here, "old")
	old.teach()
	old.upload("long", "sales", "line\n"+strings.Repeat(strings.Repeat("x", 999)+"\n", 1500))
	old.do("llm.set_policy", `{"url": "https://model.invalid", "model": "m", "api_key": "sk-secret", "egress": "nothing", "monthly_cap": 1}`)
	bundle := old.settled()
	stored := string(must(os.ReadFile("testdata/format1.moot"))(t))

	t.Run("another swarm gives the same answers and tiers", func(t *testing.T) {
		old, importer := ownerIn(t, here, "old"), ownerIn(t, there, "new")
		ann := importer.person("ann")
		importer.contains(importer.send(http.MethodPut, "/v1/domain.import?name=new&admin=ann", old.send(http.MethodGet, "/v1/old/domain.export", "")), `"max_depth":7`)
		for text, rows := range taught {
			if was, is := old.answers(text, rows), ann.answers(text, rows); len(was) == 0 || !reflect.DeepEqual(was, is) {
				t.Errorf("%q rested on %v, and rests on %v", text, was, is)
			}
		}
		ann.contains(ann.do("knowledge.get", `{"key": "office"}`), `{"z":1.50,"a":"Oslo"}`, `"disputed":true`, "Bergen", "a letter")
		for _, read := range [][2]string{{"document.get", `{"name": "notes"}`}, {"question_set.get", `{"name": "basics"}`}, {"knowledge.tiers", "{}"}} {
			if was, is := old.do(read[0], "%s", read[1]), ann.do(read[0], "%s", read[1]); was != is {
				t.Errorf("%s gave %s, and gives %s", read[0], was, is)
			}
		}
		if _, err := ann.Call(t.Context(), "task.submit", []byte(`{"request_type": "review", "request_payload": 1}`)); !errors.Is(err, contracts.ErrInvalid) {
			t.Errorf("a payload against the contract gives %v", err)
		}
		if _, err := importer.TableList(t.Context(), contracts.ListTables{}); !errors.Is(err, contracts.ErrNotFound) {
			t.Errorf("the importer's list of tables gives %v", err)
		}
		if err := importer.tryImport("ann", bundle); !errors.Is(err, contracts.ErrConflict) {
			t.Errorf("a name that is taken gives %v", err)
		}
		if strings.Contains(bundle, "model.invalid") || strings.Contains(bundle, "sk-secret") {
			t.Error("the bundle tells of the model")
		}
	})

	t.Run("format 1 is read", func(t *testing.T) {
		u := ownerIn(t, there, "first")
		if err := u.tryImport("owner", stored); err != nil {
			t.Fatal(err)
		}
		for text, rows := range taught {
			u.answers(text, rows)
		}
		u.contains(u.settled(), `{"contract":`, `{"document":`, `{"question_set":`, `"challenges":true`, `"data_types":["sales","staff"]`)
	})

	t.Run("a bundle that is not whole is refused whole", func(t *testing.T) {
		u := ownerIn(t, there, "broken")
		refused := func(what, bundle, cause string) {
			if err := u.tryImport("owner", bundle); !errors.Is(err, contracts.ErrInvalid) && !errors.Is(err, contracts.ErrTooLarge) || !strings.Contains(err.Error(), cause) {
				t.Fatalf("%s gives %v, want %q", what, err, cause)
			}
		}
		end := strings.LastIndex(stored, `{"end":`)
		for at := 0; at < len(stored)-1; at += map[bool]int{true: 211, false: 7}[at < end-211] {
			refused(fmt.Sprint("a cut at ", at), stored[:at], "cut off")
			refused(fmt.Sprint("a change at ", at), stored[:at]+string(stored[at]^1)+stored[at+1:], map[bool]string{true: "altered", false: "nothing was kept"}[at < end-1])
		}
		refused("no last line", stored[:end], "cut off")
		refused("no last byte", stored[:len(stored)-1], "cut off")
		refused("another last byte", stored[:len(stored)-1]+" ", "cut off")
		refused("a tail", stored+"\n", "more after its end")
		refused("a newer format", strings.Replace(stored, `"moot_bundle":1`, `"moot_bundle":2,"new":1`, 1), "upgrade")
		refused("a long line", stored[:end]+strings.Repeat(" ", 2<<20), "more than")
		for change, cause := range map[[2]string]string{
			{`"max_depth":7`, `"max_depth":-7`}: "max_depth", {`"type":"object"`, `"type":7`}: "schema", {`"tier":"approved"`, `"tier":"sacred"`}: "tier",
			{`"name":"notes"`, `"name":""`}: "name", {`"digest":"`, `"digest":"0`}: "digest", {`"bytes":`, `"bytes":999999999`}: "256 MiB",
			{`{"document":`, `{"token":`}: "token",
		} {
			refused(change[1], reseal(strings.Replace(stored, change[0], change[1], 1)), cause)
		}
		if err := u.tryImport("owner", stored); err != nil {
			t.Errorf("after all that, the whole bundle gives %v", err)
		}
	})

	t.Run("a limited admin exports nothing hidden", func(t *testing.T) {
		owner := ownerIn(t, here, "old")
		lim := owner.person("lim")
		owner.do("role.assign", `{"account": "lim", "role": "admin", "allowed_types": ["sales"]}`)
		part := lim.export()
		for _, secret := range []string{"customers", "okapi", "staff"} {
			if owner.contains(bundle, secret); strings.Contains(part, secret) {
				t.Errorf("the bundle has %q", secret)
			}
		}
		u := ownerIn(t, there, "part")
		if err := u.tryImport("owner", part); err != nil {
			t.Fatal(err)
		}
		u.answers("total quantity", "[[4]]")
	})

	t.Run("an export says so when its domain changes", func(t *testing.T) {
		u := newDomain(t, here, "busy")
		u.do("knowledge.assert", `{"key": "k", "value": 1}`)
		stream := must(u.DomainExport(t.Context(), contracts.Empty{}))(t)
		defer stream.Close()
		lines := bufio.NewReader(stream)
		begun := must(lines.ReadString('\n'))(t) + must(lines.ReadString('\n'))(t)
		u.do("knowledge.assert", `{"key": "a", "value": 1}`)
		rest, err := io.ReadAll(lines)
		if !errors.Is(err, contracts.ErrConflict) {
			t.Errorf("the export ends with %v", err)
		}
		u.Client = client.New(u.Caller(), "failed")
		u.contains(fmt.Sprint(u.tryImport("owner", begun+string(rest))), "an export that failed", "changed during the export")
	})
}
