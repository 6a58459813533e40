package identity

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"net"
	"regexp"
	"strings"
)

const (
	invitePrefix    = "moot1_" // the digit is the version
	maxInviteLength = 8192
)

var (
	anyInvitePrefix = regexp.MustCompile(`^moot[0-9]{1,4}_`)
	visibleASCII    = regexp.MustCompile(`^[!-~]+$`)

	errNoInvite      = errors.New(`this is not an invite, which starts with "` + invitePrefix + `": get one with "moot invite" on a member`)
	errInviteDamaged = errors.New(`the invite is cut short or mistyped: copy the whole word that "moot invite" printed`)
	errInviteVersion = errors.New("the invite was made by a later release of moot: upgrade this machine")
)

// Invite is all that a newcomer needs to find a swarm, trust it and be let in.
// Printing or logging it shows only its id.
type Invite struct {
	Addrs       []string // cluster addresses to try, at least one
	Pin         Pin
	Incarnation string
	ID          string
	Secret      string
}

// Encode gives the invite as one word that needs no quoting in a shell.
func (in Invite) Encode() string {
	raw := in.Pin[:]
	for _, field := range append([]string{in.Incarnation, in.ID, in.Secret}, in.Addrs...) {
		raw = append(binary.AppendUvarint(raw, uint64(len(field))), field...)
	}
	return invitePrefix + word.EncodeToString(binary.BigEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)))
}

// Format hides the secret from every verb of fmt.
func (in Invite) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "invite "+in.ID) }

// LogValue hides the secret from slog.
func (in Invite) LogValue() slog.Value { return slog.StringValue(in.ID) }

// ParseInvite reads what Encode wrote, also if a mail or terminal broke it into
// lines. Its errors never repeat the text.
func ParseInvite(text string) (Invite, error) {
	if len(text) > maxInviteLength {
		return Invite{}, errNoInvite
	}
	text = strings.ToLower(strings.Join(strings.Fields(withoutByteOrderMark(text)), ""))
	body, ok := strings.CutPrefix(text, invitePrefix)
	if !ok && anyInvitePrefix.MatchString(text) {
		return Invite{}, errInviteVersion
	}
	if !ok {
		return Invite{}, errNoInvite
	}
	raw, err := word.DecodeString(body)
	if err != nil {
		return Invite{}, errInviteDamaged
	}
	// Encoding it again checks the checksum, and the spare bits of the last letter.
	in, ok := decodeInvite(raw)
	if !ok || in.Encode() != text {
		return Invite{}, errInviteDamaged
	}
	return in, nil
}

func decodeInvite(raw []byte) (Invite, bool) {
	if len(raw) < len(Pin{})+crc32.Size {
		return Invite{}, false
	}
	var fields []string
	for rest := raw[len(Pin{}) : len(raw)-crc32.Size]; len(rest) > 0; {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)-n) {
			return Invite{}, false
		}
		rest = rest[n:]
		fields, rest = append(fields, string(rest[:length])), rest[length:]
	}
	if len(fields) < 4 {
		return Invite{}, false
	}
	in := Invite{Pin: Pin(raw), Incarnation: fields[0], ID: fields[1], Secret: fields[2], Addrs: fields[3:]}
	for _, addr := range in.Addrs {
		// Addresses end up in error messages, and so on a terminal.
		if _, _, err := net.SplitHostPort(addr); err != nil || !visibleASCII.MatchString(addr) {
			return Invite{}, false
		}
	}
	return in, true
}
