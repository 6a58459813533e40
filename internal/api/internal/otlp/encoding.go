package otlp

import (
	"net/http"
	"strings"

	"github.com/moot/moot/contracts"
)

// Encoding is one of the two in which OTLP travels over HTTP.
type Encoding interface {
	MediaType() string
	// Read reads an ExportTraceServiceRequest. Its error is a *contracts.Error.
	Read(body []byte) (*Export, error)
	// Success gives an ExportTraceServiceResponse, which is partial if there is a message.
	Success(rejected int, message string) []byte
	// Failure gives a google.rpc.Status.
	Failure(*contracts.Error) []byte
}

// EncodingOf gives that of a Content-Type. For an unknown one it gives JSON, to answer in.
func EncodingOf(contentType string) (_ Encoding, known bool) {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch strings.TrimSpace(mediaType) {
	case "application/x-protobuf", "application/protobuf":
		return Protobuf{}, true
	case "application/json", "application/x-www-form-urlencoded", "": // the second is curl's default
		return JSON{}, true
	}
	return JSON{}, false
}

// rpcCode gives the google.rpc.Code that goes with an HTTP status.
func rpcCode(status int) int {
	switch status {
	case http.StatusUnauthorized:
		return 16 // UNAUTHENTICATED
	case http.StatusForbidden:
		return 7 // PERMISSION_DENIED
	case http.StatusNotFound:
		return 5 // NOT_FOUND
	case http.StatusConflict:
		return 9 // FAILED_PRECONDITION
	case http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
		return 8 // RESOURCE_EXHAUSTED
	case http.StatusInternalServerError:
		return 13 // INTERNAL
	case http.StatusServiceUnavailable:
		return 14 // UNAVAILABLE
	case http.StatusGatewayTimeout, http.StatusRequestTimeout:
		return 4 // DEADLINE_EXCEEDED
	default:
		return 3 // INVALID_ARGUMENT
	}
}

// validText is for a string of protobuf's, which readers refuse if it is not UTF-8.
func validText(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
