package access_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/moot/moot/contracts"
)

const smallTable = "a,b\n1,2\n3,4\n"

func digestOfSmallTable() string {
	sum := sha256.Sum256([]byte(smallTable))
	return fmt.Sprintf("%x", sha256.Sum256(sum[:]))
}

// upload gives the id of the upload.
func (u user) upload(name, file string) string {
	var out contracts.OneTable
	check(u.t, json.Unmarshal([]byte(u.do("table.upload?name="+url.QueryEscape(name), "%s", file).body), &out))
	return out.Table.Upload
}

// beginUpload sends a file for the table "t", and does not finish.
func (u user) beginUpload() string {
	id := u.do("table.begin_upload", `{"name": "t"}`).ID
	u.do("table.put_chunk", `{"name": "t", "upload": %q, "data": %q}`, id, base64.StdEncoding.EncodeToString([]byte(smallTable)))
	return id
}
