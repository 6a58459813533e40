package tracing

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheVariablesSayWhetherAndWhereToExport(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=https://collector.test/base/ "
	for variables, want := range map[string]string{
		"": "nothing", "SERVICE_NAME=a": "nothing", endpoint + "TRACES_EXPORTER=none": "nothing", endpoint + "SDK_DISABLED=TRUE": "nothing",
		endpoint: "https://collector.test/base/v1/traces", "TRACES_EXPORTER=otlp": "http://localhost:4318/v1/traces",
		endpoint + "EXPORTER_OTLP_TRACES_ENDPOINT=http://other.test/in": "http://other.test/in",
		endpoint + "EXPORTER_OTLP_PROTOCOL=grpc":                        "http/protobuf",
		endpoint + "TRACES_EXPORTER=zipkin":                             "give otlp or none",
		endpoint + "EXPORTER_OTLP_HEADERS=secret":                       "NAME=VALUE",
		endpoint + "EXPORTER_OTLP_CERTIFICATE=settings.go":              "holds no certificate",
		"EXPORTER_OTLP_ENDPOINT=secret:4318":                            "is no URL",
	} {
		t.Run(variables, func(t *testing.T) {
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv("OTEL_"+name, value)
			}
			got := "nothing"
			if s, err := readSettings(); err != nil {
				got = fmt.Sprint(err)
			} else if s != nil {
				got = s.endpoint.String()
			}
			if !strings.Contains(got, want) || strings.Contains(got, "secret") {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
