package identity

import "testing"

func TestASealedKeyOpensOnlyInItsSwarmDomainAndURL(t *testing.T) {
	secret := NewSecret()
	sealed := secret.SealAPIKey("ops", "https://a.example", "sk-1")
	if key, err := secret.UnsealAPIKey("ops", "https://a.example", sealed); key != "sk-1" || err != nil {
		t.Errorf("it opened as %q, %v", key, err)
	}
	if again, other := secret.SealAPIKey("ops", "https://a.example", "sk-1"), secret.SealAPIKey("ops", "https://a.example", "sk-2"); again != sealed || other[:16] == sealed[:16] {
		t.Errorf("%s was sealed again as %s, and another key as %s", sealed, again, other)
	}
	for _, c := range []struct {
		secret              Secret
		domain, url, sealed string
	}{
		{NewSecret(), "ops", "https://a.example", sealed},
		{secret, "dev", "https://a.example", sealed},
		{secret, "ops", "https://b.example", sealed},
		{secret, "ops", "https://a.example", "sk-1"},
	} {
		if _, err := c.secret.UnsealAPIKey(c.domain, c.url, c.sealed); err == nil {
			t.Errorf("%+v opened", c)
		}
	}
}
