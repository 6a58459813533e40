//go:build prometheus && linux

package monitoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/moot/moot/test/harness"
)

const (
	shipped        = "../../deploy/prometheus/"
	prometheusAddr = "127.0.0.1:9090"
)

func read(t *testing.T, path string) string { return string(harness.Must(os.ReadFile(path))(t)) }

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "promtool", args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, out)
	}
}

// startPrometheus changes nothing in the shipped files but the intervals.
func startPrometheus(t *testing.T, ca, token string) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"prometheus.yml": strings.ReplaceAll(read(t, shipped+"prometheus.yml"), "_interval: 10s", "_interval: 1s"),
		"alerts.yml":     read(t, shipped+"alerts.yml"), "moot-ca.pem": ca, "moot.token": token,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := filepath.Join(dir, "prometheus.yml")
	promtool(t, "", "check", "config", "--lint-fatal", config)
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file", config, "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", prometheusAddr)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's end has killed it
		if t.Failed() {
			t.Log(output.String())
		}
	})
}

// query gives the values that are numbers.
func query(expr string) (values []float64, _ error) {
	resp, err := (&http.Client{Timeout: harness.Patience}).PostForm("http://"+prometheusAddr+"/api/v1/query", url.Values{"query": {expr}})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var answer struct {
		Error string
		Data  struct {
			Result []struct{ Value [2]json.RawMessage }
		}
	}
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil || answer.Error != "" {
		return nil, fmt.Errorf("%s: %s", resp.Status, answer.Error)
	}
	for _, sample := range answer.Data.Result {
		if text := strings.Trim(string(sample.Value[1]), `"`); text != "NaN" {
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
	}
	return values, nil
}

func awaitData(t *testing.T, expr string) {
	t.Helper()
	harness.Eventually(t, expr, func() error {
		values, err := query(expr)
		if err == nil && len(values) == 0 {
			err = errors.New("it gives no data")
		}
		return err
	})
}

// panelQueries gives the dashboards' queries by panel, with the variables filled in.
func panelQueries(t *testing.T, domain string) map[string][]string {
	fill := strings.NewReplacer("$job", "moot", "$domain", domain, "$__rate_interval", "1m")
	queries := map[string][]string{}
	for _, name := range []string{"swarm", "work"} {
		var board struct {
			Panels []struct {
				Title, Type string
				Targets     []struct{ Expr string }
			}
		}
		if err := json.Unmarshal([]byte(read(t, "../../deploy/grafana/dashboards/"+name+".json")), &board); err != nil || len(board.Panels) == 0 {
			t.Fatalf("%s has no panels: %v", name, err)
		}
		for _, panel := range board.Panels {
			if (panel.Type == "row") != (len(panel.Targets) == 0) {
				t.Errorf("the %s %q has %d queries", panel.Type, panel.Title, len(panel.Targets))
			}
			for _, target := range panel.Targets {
				queries[panel.Title] = append(queries[panel.Title], fill.Replace(target.Expr))
			}
		}
	}
	return queries
}

func TestEachAlertHasARuleTestAndARunbookEntry(t *testing.T) {
	t.Parallel()
	promtool(t, "", "test", "rules", shipped+"alerts_test.yml")
	tests, runbook := read(t, shipped+"alerts_test.yml"), read(t, "../../docs/runbook.md")
	rules := strings.Split(read(t, shipped+"alerts.yml"), "- alert: ")[1:]
	for _, rule := range rules {
		name, _, _ := strings.Cut(rule, "\n")
		if !strings.Contains(tests, `alertname="`+name+`"`) {
			t.Errorf("no test has %s fire", name)
		}
		if !strings.Contains(rule, "/docs/runbook.md#"+strings.ToLower(name)+"\n") || !strings.Contains(runbook, "\n## "+name+"\n") {
			t.Errorf("%s does not link to its entry in the runbook", name)
		}
	}
	if entries := strings.Count(runbook, "\n## "); entries != len(rules) {
		t.Errorf("the runbook has %d entries for %d alerts", entries, len(rules))
	}
}

// ruleSeries gives the names that the rules read. The rule tests make their
// series up, and so would not notice a wrong name.
func ruleSeries(t *testing.T) []string {
	return regexp.MustCompile(`moot_[a-z_]+`).FindAllString(read(t, shipped+"alerts.yml"), -1)
}
