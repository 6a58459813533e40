package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// midway is an empty part of a body, whose turn sets something off.
type midway func()

func (m midway) Read([]byte) (int, error) {
	m()
	return 0, io.EOF
}

func TestAnUploadSurvivesTheDeathOfTheLeader(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	const rows = 80_000
	file := []byte("id,note\n")
	for i := range rows {
		file = fmt.Appendf(file, "%d,the note of row %[1]d\n", i)
	}
	// Its length is not known, so it goes without a Content-Length.
	body := io.MultiReader(bytes.NewReader(file[:len(file)/2]), midway(leader.Kill), bytes.NewReader(file[len(file)/2:]))
	req := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodPut, others[0].URL()+"/v1/default/table.upload?name=notes", body))(t)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer := harness.Must(io.ReadAll(resp.Body))(t)
	var out contracts.OneTable
	if err := json.Unmarshal(answer, &out); err != nil || out.Table.Rows != rows || out.Table.Version != 1 {
		t.Fatalf("the upload gave %s", answer)
	}

	leader.Start()
	s.AwaitEqualStates()
	var back bytes.Buffer
	if err := s.Client(leader).TableDownload(t.Context(), out.Table, &back); err != nil || !bytes.Equal(back.Bytes(), file) {
		t.Errorf("the node that died gives %d bytes of %d: %v", back.Len(), len(file), err)
	}
}
