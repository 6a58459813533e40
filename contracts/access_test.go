package contracts

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"strings"
	"testing"
)

func TestTheMatrixIsTheOneThatIsPromised(t *testing.T) {
	// Server admin, admin, learner, reader, agent: - is denied, y allowed, and L learns.
	rows := map[Permission]string{
		"use_swarm": "yyyyy", "manage_swarm": "y----", "manage_accounts": "y----", "make_server_admin": "y----",
		"create_domain": "y----", "name_first_admin": "y----", "adopt_asset": "y----", "import_domain": "y----",
		"ask": "-LLyy", "view_answers": "-yyyy", "view_evidence": "-yy--",
		"give_feedback": "-LL--", "confirm_evidence": "-LL--", "judge_concepts": "-LL--", "edit_structure": "-LL--",
		"investigate": "-LL--", "judge_knowledge": "-LL--", "confirm_question_set": "-LL--",
		"resolve_conflict": "-y---", "assign_roles": "-y---", "reset_domain": "-y---", "set_model_policy": "-y---", "choose_carryover": "-y---",
		"view_domain": "-yyyy", "read_work": "-yy-y", "coordinate": "-yy-y", "curate": "-yy--", "govern": "-y---", "manage_domain": "-y---",
		"no_such_row": "-----",
	}
	for permission := range matrix {
		if rows[permission] == "" {
			t.Errorf("%s is not in this test: add its row", permission)
		}
	}
	for permission, want := range rows {
		got := ""
		for _, role := range []Role{"server_admin", "admin", "learner", "reader", "agent", ""} {
			got += map[Decision]string{Denied: "-", Allowed: "y", AllowedAndLearns: "L"}[Decide(role, permission)]
		}
		if got != want+"-" {
			t.Errorf("%s is %s, want %s-", permission, got, want)
		}
	}
}

func TestAPublicKeyIsReadInEachOfItsForms(t *testing.T) {
	private := ed25519.NewKeyFromSeed([]byte("a seed of thirty-two bytes, just"))
	key := private.Public().(ed25519.PublicKey)
	der, err := x509.MarshalPKIXPublicKey(key)
	secretDER, secretErr := x509.MarshalPKCS8PrivateKey(private)
	if err != nil || secretErr != nil {
		t.Fatal(err, secretErr)
	}
	want := base64.StdEncoding.EncodeToString(key)
	asPEM := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	line := "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5" + base64.StdEncoding.EncodeToString(append([]byte{0, 0, 0, 32}, key...)) + " ann@ash\n"
	decode := func(text string) (Input, error) {
		input, _ := json.Marshal(CreateAgent{Name: "a", PublicKey: text})
		return AgentCreate.Decode(input)
	}
	for _, text := range []string{
		want, base64.RawURLEncoding.EncodeToString(key), base64.StdEncoding.EncodeToString(der),
		hex.EncodeToString(key), "0x" + strings.ToUpper(hex.EncodeToString(key)),
		asPEM, "\ufeff" + strings.ReplaceAll(asPEM, "\n", "\r\n"), line, "restrict " + line,
	} {
		if in, err := decode(text); err != nil || in.(*CreateAgent).PublicKey != want {
			t.Errorf("%q gave %v, %v", text, in, err)
		}
	}
	for _, text := range []string{
		" ", want[:40], hex.EncodeToString(private), asPEM + asPEM, line + line, "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAAA",
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secretDER})),
	} {
		if _, err := decode(text); !errors.Is(err, ErrInvalid) || len(text) > 1 && strings.Contains(err.Error(), text[len(text)/2:][:12]) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAnOnlyThatCannotMeanWhatItSaysIsRefused(t *testing.T) {
	for only, says := range map[string]string{
		`["task.cliam:a"]`:   `nearest is "task.claim"`,
		`[]`:                 "only is empty",
		`[""]`:               "no operation",
		`["task.claim:"]`:    "is missing",
		`["lease.renew:42"]`: "cannot be narrowed to a name",
	} {
		if _, err := TokenCreate.Decode([]byte(`{"only":` + only + `}`)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v", only, err)
		}
	}
}
