package site

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// stall is how long a form or a page may take on its way.
const stall = 30 * time.Second

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

// guarded refuses a host name that is not the node's, which is how a page from
// elsewhere would pass for this origin, and any change that another origin asks for.
func (s *site) guarded(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	if public, err := url.Parse(s.PublicURL); err == nil && public.Host != "" {
		_ = origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // a proxy may rewrite Host
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(stall))
		}
		switch {
		case !s.goesBy(r.Host):
			http.Error(w, "This node does not go by that host name. If it should, start it with --public-url URL or --tls-name NAME.", http.StatusMisdirectedRequest)
		case origins.Check(r) != nil:
			http.Error(w, "Another site sent this request, so nothing was done. Open the console, and do it there.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *site) goesBy(hostPort string) bool {
	host := hostPort
	if bare, _, err := net.SplitHostPort(hostPort); err == nil {
		host = bare
	}
	// Nobody can point an address elsewhere, and NAT hides from a node which it has.
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return true
	}
	public, err := url.Parse(s.PublicURL)
	return host != "" && (err == nil && strings.EqualFold(public.Hostname(), host) || s.Known(host))
}

// foreign reports a request that another origin made the browser send. Another
// port of the same host is one, though the cookie comes along.
func foreign(r *http.Request) bool {
	from := r.Header.Get("Sec-Fetch-Site")
	return from == "cross-site" || from == "same-site"
}

// showThreshold answers a link from elsewhere, such as a chat, with a page that
// goes on from this origin, and so with the cookie.
func (s *site) showThreshold(v *Visit) error {
	if v.Request.Method != http.MethodGet || v.Request.Header.Get("Sec-Fetch-Dest") != "document" {
		return contracts.ErrDenied.Errorf("another site sent this request, so nothing was done: open the console itself")
	}
	v.Title = "Open the console"
	return Render(v, "threshold", struct {
		To     string
		AtOnce bool
	}{within(v.Request.URL.RequestURI()), !v.page.Records})
}

// within gives target if it lies in the console, and else the console's first page.
func within(target string) string {
	if !strings.HasPrefix(target, Root) || strings.ContainsAny(target, "\\\r\n\t") {
		return Root
	}
	if path, _, _ := strings.Cut(target, "?"); strings.Contains(path, "..") || strings.Contains(strings.ToLower(path), "%2e") {
		return Root
	}
	return target
}
