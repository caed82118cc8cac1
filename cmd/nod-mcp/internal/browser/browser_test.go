//go:build linux

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckAvailability(t *testing.T) {
	for name, test := range map[string]struct{ browser, display, expectedError string }{
		"no desktop":      {expectedError: "DISPLAY"},
		"desktop":         {display: ":0"},
		"program":         {browser: "sh"},
		"missing program": {browser: "/missing/browser", display: ":0", expectedError: "/missing/browser"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("BROWSER", test.browser)
			t.Setenv("DISPLAY", test.display)
			t.Setenv("WAYLAND_DISPLAY", "")
			err := CheckAvailability()
			if (err == nil) != (test.expectedError == "") {
				t.Fatalf("error is %v, expected %q", err, test.expectedError)
			}
			if err != nil && !strings.Contains(err.Error(), test.expectedError) {
				t.Errorf("error %q lacks %q", err, test.expectedError)
			}
		})
	}
}

func TestOpenURLDetachesStandardStreamsAndReportsFailure(t *testing.T) {
	const url = "http://127.0.0.1:1/secret?a=1&b=2"
	for _, programName := range []string{"custom browser", "xdg-open"} {
		t.Run(programName, func(t *testing.T) {
			directory := t.TempDir()
			program := filepath.Join(directory, programName)
			script := "#!/bin/sh\nstreams=$(readlink /proc/$$/fd/0 /proc/$$/fd/1)\necho \"$1\" $streams > \"$0.log\"\nexit 3\n"
			if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", directory+":"+os.Getenv("PATH"))
			t.Setenv("DISPLAY", ":0")
			t.Setenv("BROWSER", program)
			if programName == "xdg-open" {
				t.Setenv("BROWSER", "")
			}

			if message := (<-OpenURL(url)).Error(); !strings.Contains(message, "exit status 3") || strings.Contains(message, "secret") {
				t.Errorf("error is %q, expected the exit status and no URL", message)
			}
			actual, err := os.ReadFile(program + ".log")
			if expected := url + " /dev/null /dev/null\n"; err != nil || string(actual) != expected {
				t.Errorf("the program logged %q (%v), expected %q", actual, err, expected)
			}
		})
	}
}
