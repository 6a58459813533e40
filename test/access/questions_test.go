package access_test

import (
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// uploadWord makes a table with one cell in its column word.
func (u user) uploadWord(table, cell string) {
	c, err := client.Dial(client.Config{Addrs: []string{u.url}, Token: u.token})
	if err == nil {
		defer c.Close()
		_, err = c.In(u.where).TableUpload(u.t.Context(), contracts.UploadTable{Name: table}, strings.NewReader("word,size\n"+cell+",1\n"))
	}
	if err != nil {
		u.t.Fatal(err)
	}
}

// answered has a question with the given id list the column word of a table.
func (u user) answered(id, table string) {
	u.t.Helper()
	u.do("task.submit", `{"request_type": "execute_query", "request_id": %q,
		"request_payload": {"plan": {"table": %q, "select": [{"name": "word", "value": {"op": "column", "column": "word"}}]}}}`, id, table)
	u.do("question.get", `{"request_id": %q, "wait": "1m"}`, id)
}
