package api_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/contracts"
)

const smallTable = "item,price\ntea,3\nrye,4\n"

// uploaded is a table or a problem.
type uploaded struct {
	contracts.Error
	Table contracts.Table
}

func (t *tour) upload(method, query, key, file string) (out uploaded) {
	req, err := http.NewRequestWithContext(t.Context(), method, t.node.URL()+"/v1/default/table.upload?"+query, strings.NewReader(file))
	must(t.T, err)
	if req.Header.Set("Authorization", "Bearer "+t.token); key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	resp, err := http.DefaultClient.Do(req)
	must(t.T, err)
	defer resp.Body.Close()
	must(t.T, json.NewDecoder(resp.Body).Decode(&out))
	return out
}

// uploadRaw announces a length, sends a file of another, and says no more.
func (t *tour) uploadRaw(length int, file string) (out uploaded) {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(t.node.URL(), "http://"))
	must(t.T, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "PUT /v1/default/table.upload?name=raw HTTP/1.1\r\nHost: moot\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", t.token, length, file)
	must(t.T, err)
	must(t.T, conn.(*net.TCPConn).CloseWrite())
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t.T, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	must(t.T, json.Unmarshal(body, &out))
	return out
}

// tourTables is the part of the tour that is about tables.
func (t *tour) tourTables() {
	const route = "/v1/{domain}/table.upload"
	status, output := t.send(http.MethodPut, "/v1/default/table.upload?name=t&day_first", smallTable)
	t.called["table.upload"] = status == http.StatusOK
	must(t.T, t.validate(output, "paths", route, "put", "responses", "200", "content", "application/json", "schema"))
	var out contracts.OneTable
	must(t.T, json.Unmarshal(output, &out))
	t.call(200, "table.list", `{}`)
	t.call(200, "table.get", `{"name":"t","version":1}`)
	t.call(200, "table.get_chunk", `{"name":"t","upload":%q}`, out.Table.Upload)
	t.call(200, "table.get_upload", `{"name":"t","upload":%q}`, out.Table.Upload)
	id := t.call(200, "table.begin_upload", `{"name":"t"}`).ID
	t.call(200, "table.put_chunk", `{"name":"t","upload":%q,"data":"YQ=="}`, id)
	t.call(400, "table.finish_upload", `{"table":{"name":"t"},"upload":%q,"digest":"00"}`, id)
	t.call(200, "table.cancel_upload", `{"name":"t","upload":%q}`, id)
	t.call(200, "table.delete", `{"name":"t"}`)
}

func TestUploads(test *testing.T) {
	t := newTour(test)
	if first := t.upload(http.MethodPut, "name=t", "k", smallTable); first.Table.Version != 1 || first.Table.Rows != 2 {
		t.Fatalf("the first upload gave %+v", first)
	}
	if repeat := t.upload(http.MethodPost, "name=t", "k", smallTable); repeat.Table.Version != 1 {
		t.Errorf("its repeat gave %+v", repeat)
	}
	for says, got := range map[string]uploaded{
		"another call":      t.upload(http.MethodPut, "name=t", "k", smallTable+"oat,5\n"),
		"is empty":          t.upload(http.MethodPut, "name=t", "", ""),
		"name is missing":   t.upload(http.MethodPut, "", "", smallTable),
		`nearest is "sheet`: t.upload(http.MethodPut, "name=t&shet=a", "", smallTable),
		"use PUT":           t.upload(http.MethodGet, "name=t", "", ""),
		"256 MiB":           t.uploadRaw(contracts.MaxTableBytes+1, ""),
		"broke off":         t.uploadRaw(len(smallTable)+1, smallTable),
	} {
		if !strings.Contains(got.Detail, says) {
			t.Errorf("got %+v, and want a refusal that says %q", got, says)
		}
	}
	if picture := t.upload(http.MethodPut, "name=t", "", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"); picture.Code != contracts.ErrInvalid {
		t.Errorf("a picture gave %+v", picture)
	}
	t.call(404, "table.get", `{"name":"raw"}`)

	versions := make([]uint64, 6)
	var racing sync.WaitGroup
	for i := range versions {
		racing.Go(func() {
			got := t.upload(http.MethodPut, "name=t", "", smallTable+strings.Repeat("oat,5\n", i))
			if versions[i] = got.Table.Version; got.Table.Rows != int64(2+i) {
				t.Errorf("upload %d gave %+v", i, got)
			}
		})
	}
	racing.Wait()
	if slices.Sort(versions); !slices.Equal(versions, []uint64{2, 3, 4, 5, 6, 7}) {
		t.Errorf("uploads at once made the versions %v", versions)
	}

	narrowed := *t
	_, output := t.send(http.MethodPost, "/v1/token.create", `{"only":["table.upload:mine"]}`)
	var made struct{ Token string }
	must(test, json.Unmarshal(output, &made))
	narrowed.token = made.Token
	if own, other := narrowed.upload(http.MethodPut, "name=mine", "", smallTable), narrowed.upload(http.MethodPut, "name=t", "", smallTable); own.Table.Version != 1 || other.Code != contracts.ErrDenied {
		t.Errorf("a token for one table got %+v and %+v", own, other)
	}
}
