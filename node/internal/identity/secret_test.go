package identity

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestSecretAsPeopleSaveIt(t *testing.T) {
	secret := NewSecret()
	text := secret.Text()
	for name, saved := range map[string]string{
		"bare":       text,
		"newline":    text + "\n",
		"Notepad":    "\ufeff" + text + "\r\n",
		"spaces":     "  " + text + " \n\n",
		"upper case": strings.ToUpper(text),
		"PowerShell": "\xff\xfe" + strings.Join(strings.Split(text+"\r\n", ""), "\x00") + "\x00",
		"base64":     base64.StdEncoding.EncodeToString(secret[:]) + "\n",
	} {
		if got, err := ParseSecret(saved); err != nil || got != secret {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadSecretIsRefusedWithoutRepeatingIt(t *testing.T) {
	text := NewSecret().Text()
	for _, bad := range []string{"", "\n", "hunter2", text[:62], text[:63], text + "00", text + "\n" + text, "z" + text[1:], strings.Repeat("0", 64)} {
		_, err := ParseSecret(bad)
		if err == nil || !strings.Contains(err.Error(), "moot keygen") || strings.Contains(err.Error(), text[1:20]) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

// A release that derived anything else would be locked out of its own swarm.
func TestDerivationsNeverChange(t *testing.T) {
	secret := Secret{1, 2, 3}
	ca := authority(t, secret)
	for name, c := range map[string]struct{ got, want string }{
		"swarm id":    {secret.SwarmID(), "cryteh3jc63qacam"},
		"owner token": {secret.OwnerToken(), "moot_qrvm4j4csidjomhzynlemcpfsvl2poajlgn3py6tsuyoeqwuk5ha"},
		"gossip key":  {fmt.Sprintf("%x", secret.GossipKey()), "ac0f84cb14a40558d28c35926b0460bd9455dac08023ef170c3e070d6a755926"},
		"pin":         {fmt.Sprintf("%x", ca.Pin()), "62e6a8954f3f5bd4073d7408d9402944650bfa144c55bf10393bfa39bb4365c2"},
		"CA":          {fmt.Sprintf("%x", sha256.Sum256(ca.PEM())), "1fad66412e6b37f1ef61d16b8e409fd94ce5c6d80a1a5e1160d46ec19373fe0d"},
		"node id":     {keyFromSeed(secret[:]).ID(), "li3o2xs2y23s6qaha2htr5xmee"},
		"incarnation": {FoundingIncarnation([]string{"a", "b"}), "ea4g7kgzuacggq24"},
	} {
		if c.got != c.want {
			t.Errorf("%s is %s, want %s", name, c.got, c.want)
		}
	}
}

func TestSecretsStayOutOfLogs(t *testing.T) {
	secret := Secret(bytes.Repeat([]byte{0xab}, 32))
	swarm, invite := Swarm{Secret: secret}, Invite{ID: "one", Secret: "sesame"}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %x %d %+v %#v %+v", secret, secret, secret, swarm, swarm, invite)
	for _, handler := range []slog.Handler{slog.NewTextHandler(&out, nil), slog.NewJSONHandler(&out, nil)} {
		slog.New(handler).Info("start", "secret", secret, "swarm", swarm, "invite", invite)
	}
	for _, leak := range []string{"abab", "171 171", "171,171", "0xab", "sesame"} {
		if strings.Contains(out.String(), leak) {
			t.Errorf("%q shows in %s", leak, &out)
		}
	}
}
