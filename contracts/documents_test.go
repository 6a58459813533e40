package contracts

import (
	"errors"
	"strings"
	"testing"
)

func TestADocumentMustBeText(t *testing.T) {
	for text, says := range map[string]string{`\t \r\n`: "text is empty", `a\u0000b`: "bytes that are not text"} {
		_, err := DocumentRegister.Decode([]byte(`{"name": "terms", "text": "` + text + `"}`))
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v, want %q", text, err, says)
		}
	}
}
