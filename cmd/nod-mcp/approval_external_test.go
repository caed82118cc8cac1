//go:build external && unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodmcp/nod-mcp/manifests"
)

// A chromiumTab shows the pages that a server passes to its BROWSER program.
type chromiumTab struct {
	t       *testing.T
	ctx     context.Context
	program string
}

func newChromiumTab(t *testing.T) *chromiumTab {
	t.Helper()
	program := filepath.Join(t.TempDir(), "browser")
	must(0, os.WriteFile(program, []byte("#!/bin/sh\nprintf %s \"$1\" > \"$0.tmp\" && mv \"$0.tmp\" \"$0.url\"\n"), 0o700))
	return &chromiumTab{t: t, ctx: startBrowser(t), program: program}
}

func (c *chromiumTab) waitUntil(description string, condition func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("timed out waiting for %s; the tab shows: %s", description, c.evaluateScript("document.body.innerText"))
		}
	}
}

func (c *chromiumTab) openNextPage() {
	c.t.Helper()
	var url []byte
	c.waitUntil("a page to be opened", func() bool {
		url, _ = os.ReadFile(c.program + ".url")
		return url != nil
	})
	must(0, os.Remove(c.program+".url"))
	must(0, chromedp.Do(c.ctx, chromedp.Navigate(string(url))))
}

// evaluateScript returns "" while the tab is between two pages.
func (c *chromiumTab) evaluateScript(script string) string {
	value, _ := chromedp.Run(c.ctx, chromedp.Evaluate[string]("String("+script+")"))
	return value
}

func (c *chromiumTab) waitForText(text string) {
	c.t.Helper()
	c.waitUntil("the text "+text, func() bool { return strings.Contains(c.evaluateScript("document.body.innerText"), text) })
}

func (c *chromiumTab) setAppearance(scheme string, width int64) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	must(chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
	must(0, chromedp.Do(c.ctx, chromedp.EmulateViewport(width, 800)))
}

// lowestPageContrast is the lowest WCAG ratio of any element's color to the nearest background behind it.
const lowestPageContrast = `Math.min(...[...document.querySelectorAll("body *")].map(element => {
	const getLuminance = color => color.match(/[\d.]+/g).slice(0, 3)
		.map(value => (value /= 255) <= .04045 ? value / 12.92 : ((value + .055) / 1.055) ** 2.4)
		.reduce((sum, value, index) => sum + value * [.2126, .7152, .0722][index], .05);
	const getBackground = node => getComputedStyle(node).backgroundColor.startsWith("rgba")
		? getBackground(node.parentElement) : getComputedStyle(node).backgroundColor;
	const ratio = getLuminance(getComputedStyle(element).color) / getLuminance(getBackground(element));
	return Math.max(ratio, 1 / ratio);
}))`

func (c *chromiumTab) assertLegible() {
	c.t.Helper()
	for scheme, width := range map[string]int64{"light": 1200, "dark": 320} {
		c.setAppearance(scheme, width)
		for _, condition := range []string{
			"document.scripts.length + performance.getEntriesByType('resource').length == 0",
			"[...document.querySelectorAll('html, .card')].every(element => element.scrollWidth <= element.clientWidth)",
			lowestPageContrast + " >= 4.5",
		} {
			if c.evaluateScript(condition) != "true" {
				c.t.Errorf("%s theme at %d px: false: %.80s", scheme, width, condition)
			}
		}
	}
}

func TestExternalOrderIsApprovedInChromiumAndCancelledAfterRestart(t *testing.T) {
	tab := newChromiumTab(t)
	settings := []string{"BROWSER=" + tab.program, "NOD_RECEIPTS_FILE=" + filepath.Join(t.TempDir(), "receipts.jsonl")}
	startAgent := func(wait string) *sdkClient {
		command := newCommand(t, append([]string{"NOD_APPROVAL_WAIT=" + wait}, settings...))
		return connectClient(t, &sdk.CommandTransport{Command: command}, "2025-06-18", false)
	}

	first := startAgent("5m")
	orderResult := make(chan *sdk.CallToolResult, 1)
	go func() {
		result, _ := first.CallTool(t.Context(), &sdk.CallToolParams{Name: "perform_action", Arguments: json.RawMessage(`{
			"domain": "demo-restaurant.localhost", "action": "order_food", "amount": 42, "currency": "USD", "params": {
			"items": [{"item_id": "dan-dan", "quantity": 2}, {"item_id": "pork-dumplings", "quantity": 1}], "customer_name": "Ann Lee"}}`)})
		orderResult <- result
	}()
	tab.openNextPage()
	assertContains(t, tab.evaluateScript("document.body.innerText"), manifests.Restaurant, "Order food?", "dan-dan", "42 USD", "no charge")
	tab.assertLegible()
	if *update {
		tab.setAppearance("light", 620)
		must(0, os.WriteFile(filepath.Join(projectRoot, "docs/approval.png"), must(chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))), 0o600))
	}
	must(0, chromedp.Do(tab.ctx, chromedp.Click(chromedp.CSS("button.approve"))))
	tab.waitForText("ORD-1001")
	tab.assertLegible()
	assertContains(t, string(must(json.Marshal(<-orderResult))), `"outcome":"done"`, "ORD-1001")
	must(0, first.Close())

	// This server's calls end before the answer, so the page must wait for the agent's next call.
	second := startAgent("1ms")
	receipts := second.assertResult("list_receipts", manifests.Restaurant, "", "order_food", "done", "42 USD")
	params := `"params":{"order_id":"` + regexp.MustCompile(`ORD-\d+`).FindString(receipts) + `"}`
	second.assertResult("query_business", manifests.Restaurant, `"action":"check_status",`+params, "preparing")
	second.assertError("perform_action", manifests.Restaurant, `"action":"cancel_order",`+params, "nothing was sent", "call again")
	tab.openNextPage()
	must(0, chromedp.Do(tab.ctx, chromedp.KeyEvent("\t\t\r"))) // past Decline, to Approve
	tab.waitForText("waiting for the agent to call again")
	second.assertResult("perform_action", manifests.Restaurant, `"action":"cancel_order",`+params, "cancelled")
	tab.waitForText("Done")
	second.assertResult("query_business", manifests.Restaurant, `"action":"check_status",`+params, "cancelled")
}
