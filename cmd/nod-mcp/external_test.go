//go:build external && unix

// These tests need Chromium and nginx. Run them with `make test-external`.

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/nodmcp/nod-mcp/manifests"
)

func startNginx(t *testing.T, port, configuration string) {
	t.Helper()
	directory := t.TempDir()
	whole := "daemon off; master_process off; pid pid; events {} http { access_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		whole += kind + "_temp_path temp;\n"
	}
	must(0, os.WriteFile(filepath.Join(directory, "nginx.conf"), []byte(whole+configuration+"}"), 0o600))
	waitForPort(t, port, startProcess(t, exec.Command("nginx", "-p", directory, "-c", "nginx.conf", "-e", "stderr")))
}

func TestExternalReplicaStopLosesNoCall(t *testing.T) {
	const callers, each = 16, 400
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			settings, port := []string{"NOD_HTTP_TOKEN=sesame"}, findFreePort()
			stoppedReplica, first := serveHTTP(t, settings, "--allow-host", "nod.example.com")
			_, second := serveHTTP(t, settings, "--allow-host", "nod.example.com")
			startNginx(t, port, strings.NewReplacer(
				"127.0.0.1:8081", first[len("http://"):], "127.0.0.1:8082", second[len("http://"):], "127.0.0.1:8080", "127.0.0.1:"+port,
			).Replace(listCodeBlocks("docs/http.md", "nginx")[0]))
			var answered atomic.Int32
			var load sync.WaitGroup
			for range callers {
				load.Go(func() {
					for id := range each {
						reply := postMessage("http://127.0.0.1:"+port, formatToolCall(id, "check_capability", checkShop), "Authorization: Bearer sesame", "Host: nod.example.com")
						if !strings.Contains(reply, "YES —") {
							t.Errorf("a call was lost: %.200s", reply)
							return
						}
						if answered.Add(1) == callers*each/3 {
							must(0, stoppedReplica.Process.Signal(signal))
						}
					}
				})
			}
			load.Wait()
			if err := stoppedReplica.Wait(); signal == syscall.SIGTERM && err != nil || !strings.Contains(stoppedReplica.Stderr.(*outputBuffer).String(), `"status":200`) {
				t.Errorf("the stopped replica served nothing, or ended badly: %v", err)
			}
		})
	}
}

func TestExternalPublisherNginxConfiguration(t *testing.T) {
	port, file := findFreePort(), filepath.Join(t.TempDir(), "nod.json")
	must(0, os.WriteFile(file, manifests.Read(manifests.Shop, time.Now()), 0o600))
	location := strings.NewReplacer("/.well-known/", "/"+manifests.Shop+"/", "/srv/nod.json", file).Replace(listCodeBlocks("docs/publishing.md", "nginx")[0])
	startNginx(t, port, fmt.Sprintf("server { listen 127.0.0.1:%s; %s }", port, location))
	output := must(newCommand(t, []string{"NOD_LOCAL_MANIFEST_SERVER=http://127.0.0.1:" + port}, "validate", manifests.Shop).Output())
	assertContains(t, string(output), port, "0 errors, 0 warnings")
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	// chromedp turns the sandbox off by itself, and only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(func() { stop(); stopAllocator() })
	return ctx
}

// contrast is the lowest WCAG ratio of any text on the page to its card.
const contrast = `(() => {
	const light = c => c.match(/[\d.]+/g).slice(0, 3).map(v => (v /= 255) <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4)
		.reduce((sum, v, i) => sum + v * [.2126, .7152, .0722][i], .05);
	return Math.min(...[...document.querySelectorAll("section *")].map(e => {
		const ratio = light(getComputedStyle(e).color) / light(getComputedStyle(e.closest("section")).backgroundColor);
		return Math.max(ratio, 1 / ratio);
	}));
})()`

func TestExternalDemoHomePageInChromium(t *testing.T) {
	port, directory := findFreePort(), t.TempDir()
	server := exec.Command(filepath.Join(binaryDirectory, "nod-demo"), "--dir", directory)
	server.Env = buildEnvironment(t, "NOD_LOCAL_PORT="+port)
	waitForPort(t, port, startProcess(t, server))
	ctx := startBrowser(t)
	openPage := func(width int64, scheme string) {
		must(chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
		must(0, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate("http://127.0.0.1:"+port)))
	}
	evaluate := func(script string) string {
		return must(chromedp.Run(ctx, chromedp.Evaluate[string]("String("+script+")")))
	}
	openPage(1200, "light")
	if *update {
		must(0, os.WriteFile(filepath.Join(projectRoot, "docs/demo.png"), must(chromedp.Run(ctx, chromedp.CaptureScreenshot())), 0o600))
	}

	const name = `<img src=x onerror=document.title=1>`
	ownManifest := strings.ReplaceAll(string(manifests.Read(manifests.Shop, time.Now())), manifests.Shop, "mine.example")
	for allowed, expectedText := range map[string]string{"true": "purchase yes", `"true"`: "remove the quotes", "false": "purchase no"} {
		edited := strings.NewReplacer("Switchback", name+strings.Repeat("W", 80), `purchases": true`, `purchases": `+allowed).Replace(ownManifest)
		must(0, os.WriteFile(filepath.Join(directory, "mine.example.json"), []byte(edited), 0o600))
		backgrounds := map[string]bool{}
		for scheme, width := range map[string]int64{"light": 1200, "dark": 360} {
			openPage(width, scheme)
			assertContains(t, evaluate(`document.querySelector("section").innerText.replace(/\s+/g, " ")`), name, expectedText)
			backgrounds[evaluate("getComputedStyle(document.body).backgroundColor")] = true
			for _, assertion := range []string{
				"document.images.length + document.scripts.length + performance.getEntriesByType('resource').length == 0",
				"document.documentElement.scrollWidth <= innerWidth", contrast + " >= 4.5",
			} {
				if evaluate(assertion) != "true" {
					t.Errorf("%s at %d px: not true that %s", scheme, width, assertion)
				}
			}
		}
		if len(backgrounds) != 2 {
			t.Error("light and dark look the same")
		}
	}
}
