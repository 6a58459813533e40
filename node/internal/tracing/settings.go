package tracing

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings says where spans go, and how.
type settings struct {
	endpoint *url.URL
	header   http.Header
	timeout  time.Duration
	gzip     bool
	tls      *tls.Config
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// option reads a variable of the exporter, whose form for traces comes first.
func option(name string) string {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_"+name), variable("OTEL_EXPORTER_OTLP_"+name))
}

// readSettings gives nil if nothing is to be exported. Its errors quote neither
// the endpoint nor a header, where secrets are.
func readSettings() (*settings, error) {
	exporter := strings.ToLower(variable("OTEL_TRACES_EXPORTER"))
	switch protocol := strings.ToLower(option("PROTOCOL")); {
	case strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && option("ENDPOINT") == "":
		return nil, nil
	case exporter != "" && !slices.Contains(strings.Fields(strings.ReplaceAll(exporter, ",", " ")), "otlp"):
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: give otlp or none", exporter)
	case protocol != "" && protocol != "http/protobuf":
		return nil, fmt.Errorf("the OTLP protocol %q is not supported: set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf, "+
			"and the endpoint to the collector's HTTP port, mostly 4318", protocol)
	}
	s := &settings{timeout: 10 * time.Second, gzip: strings.EqualFold(option("COMPRESSION"), "gzip")}
	if text := option("TIMEOUT"); text != "" {
		millis, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_TIMEOUT is %q: give a whole number of milliseconds", text)
		}
		s.timeout = time.Duration(millis) * time.Millisecond
	}
	if err := cmp.Or(s.readEndpoint(), s.readHeaders(), s.readTLS()); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *settings) readEndpoint() (err error) {
	s.endpoint, err = url.Parse(cmp.Or(option("ENDPOINT"), "http://localhost:4318"))
	if err != nil || s.endpoint.Host == "" || s.endpoint.Scheme != "http" && s.endpoint.Scheme != "https" {
		return errors.New("OTEL_EXPORTER_OTLP_ENDPOINT is no URL: write it as http://HOST:4318, or with https")
	}
	if variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		s.endpoint = s.endpoint.JoinPath("v1", "traces")
	}
	return nil
}

func (s *settings) readHeaders() error {
	s.header = http.Header{}
	for pair := range strings.SplitSeq(option("HEADERS"), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, escaped, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if name = strings.TrimSpace(name); !ok || name == "" || strings.ContainsAny(name, ": ") || err != nil {
			return errors.New("OTEL_EXPORTER_OTLP_HEADERS cannot be read: write it as NAME=VALUE,NAME=VALUE, with a comma in a value as %2C")
		}
		s.header.Add(name, strings.TrimSpace(value))
	}
	return nil
}

func (s *settings) readTLS() error {
	s.tls = new(tls.Config)
	if file := option("CERTIFICATE"); file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %w", err)
		}
		if s.tls.RootCAs = x509.NewCertPool(); !s.tls.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %s holds no certificate: give the collector's CA as PEM", file)
		}
	}
	if certificate, key := option("CLIENT_CERTIFICATE"), option("CLIENT_KEY"); certificate != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and _CLIENT_KEY must name two PEM files: %w", err)
		}
		s.tls.Certificates = []tls.Certificate{pair}
	}
	return nil
}
