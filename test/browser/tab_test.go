//go:build browser

package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/moot/moot/test/harness"
)

// tab is a browser of its own, with one page. It fails the test at an error in
// the page's script, and at anything that the content security policy blocks.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(harness.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// No name leaves the machine: those under .test are loopback, and all others fail.
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, endBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	if err := chromedp.Do(ctx); err != nil {
		endBrowser()
		t.Fatalf("Chromium does not start; install it, or name it in CHROMIUM: %v", err)
	}
	var watchers sync.WaitGroup
	t.Cleanup(func() { endTab(); endBrowser(); watchers.Wait() })
	thrown, logged := chromedp.Events(ctx, runtime.ExceptionThrown), chromedp.Events(ctx, log.EntryAdded)
	watchers.Go(func() {
		for event, err := range thrown {
			if err == nil {
				t.Errorf("the page's script failed: %v", event.ExceptionDetails)
			}
		}
	})
	watchers.Go(func() {
		for event, err := range logged {
			if err == nil && strings.Contains(event.Entry.Text, "Content Security Policy") && strings.Contains(event.Entry.URL, "/console/") {
				t.Errorf("the page breaks its own policy: %s", event.Entry.Text)
			}
		}
	})
	return &tab{t, ctx}
}

// in gives the same browser to a subtest.
func (b *tab) in(t *testing.T) *tab { return &tab{t, b.ctx} }

func attempt[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, stop := context.WithTimeout(b.ctx, harness.Patience)
	defer stop()
	return chromedp.Run(ctx, action)
}

func (b *tab) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(attempt(b, action))(b.t)
}

// script fills the %s in code with texts, as string literals.
func script(code string, texts ...string) string {
	for _, text := range texts {
		literal, _ := json.Marshal(text)
		code = strings.Replace(code, "%s", strings.ReplaceAll(string(literal), "%", `\u0025`), 1)
	}
	return code
}

func eval[T any](b *tab, code string, texts ...string) T {
	b.t.Helper()
	return must(attempt(b, chromedp.Evaluate[T](script(code, texts...), chromedp.EvalAwaitPromise)))(b.t)
}

// open takes a whole address, or a page of the domain default on the same node.
func (b *tab) open(address string) {
	b.t.Helper()
	if !strings.Contains(address, "://") {
		address = eval[string](b, "location.origin") + "/console/default/" + address
	}
	b.do(chromedp.Navigate(address))
}

// until waits, also across loads of the page, for an expression to be true.
func (b *tab) until(code string, texts ...string) {
	b.t.Helper()
	code = script(code, texts...)
	harness.Eventually(b.t, code, func() error {
		ok, err := attempt(b, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+code+`)`))
		if err == nil && !ok {
			shown, _ := attempt(b, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			err = fmt.Errorf("the page is %.3000s", shown)
		}
		return err
	})
}

func (b *tab) await(selector string) { b.t.Helper(); b.until("document.querySelector(%s)", selector) }

func (b *tab) awaitGone(selector string) {
	b.t.Helper()
	b.until("!document.querySelector(%s)", selector)
}

// awaitText waits until an element that the selector finds shows text.
func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	b.until("[...document.querySelectorAll(%s)].some(e => e.innerText.includes(%s))", selector, text)
}

// click uses the mouse on the first visible element that the selector finds and that shows text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	find := script("[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && !e.form?.getAnimations().length && e.textContent.includes(%s))", selector, text)
	b.until(find)
	at := eval[[]float64](b, `(e => { e.scrollIntoView({block: "center"}); const r = e.getClientRects()[0]; return [r.x + r.width/2, r.y + r.height/2] })(`+find+`)`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill replaces the text of a field, or picks the option with that value.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.await(selector)
	eval[bool](b, `(e => { e.focus(); e.value = %s; return e.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector(%s))`, text, selector)
}

// agree answers yes to the page's questions, until it is loaded again.
func (b *tab) agree() { b.t.Helper(); eval[bool](b, "(window.confirm = () => true)()") }
