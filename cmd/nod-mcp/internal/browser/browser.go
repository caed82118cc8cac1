// Package browser opens a URL in the user's web browser.
package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	systembrowser "github.com/cli/browser"
)

// The library passes our stdout to its child process by default, which would corrupt an MCP connection. nil means the null device.
func init() {
	systembrowser.Stdout = nil
	systembrowser.Stderr = nil
}

// CheckAvailability returns why no browser can be opened, or nil.
func CheckAvailability() error {
	if program := os.Getenv("BROWSER"); program != "" {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("BROWSER must name a program: %w", err)
		}
		return nil
	}
	hasNativeDesktop := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	hasDisplay := os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	if !hasNativeDesktop && !hasDisplay {
		// Some MCP clients, such as Codex, remove these variables from a server's environment.
		return errors.New("no browser is available: none of BROWSER, DISPLAY and WAYLAND_DISPLAY is set in nod-mcp's environment")
	}
	return nil
}

// OpenURL passes url to the program in BROWSER, or else to the system's browser, and returns at once.
// The channel receives at most one error, which never contains url, and is never closed:
// a browser that starts successfully may run for longer than this process.
func OpenURL(url string) <-chan error {
	failure := make(chan error, 1)
	go func() {
		if err := runBrowser(url); err != nil {
			failure <- fmt.Errorf("the browser could not be opened: %w", err)
		}
	}()
	return failure
}

// runBrowser waits for the child process, whose standard streams are the null device.
func runBrowser(url string) error {
	if err := CheckAvailability(); err != nil {
		return err
	}
	if program := os.Getenv("BROWSER"); program != "" {
		return exec.Command(program, url).Run() //nolint:gosec,noctx // the user chose the program, and it outlives the call
	}
	return systembrowser.OpenURL(url)
}
