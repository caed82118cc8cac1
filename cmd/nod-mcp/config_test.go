package main

import (
	"strings"
	"testing"
)

func TestFormatEntryEscapesWindowsPath(t *testing.T) {
	const program = `"C:\\Program Files\\R&D\\nod-mcp.exe"`
	expectedEntries := map[string]string{
		"claude-desktop": `{"mcpServers": {"nod": {"command": ` + program + `,"args": []}}}`,
		"gemini":         `{"mcpServers": {"nod": {"command": ` + program + `,"args": []}}}`,
		"trae":           `{"mcpServers": {"nod": {"command": ` + program + `,"args": []}}}`,
		"claude-code":    `{"mcpServers": {"nod": {"type": "stdio","command": ` + program + `,"args": []}}}`,
		"cursor":         `{"mcpServers": {"nod": {"type": "stdio","command": ` + program + `,"args": []}}}`,
		"vscode":         `{"servers": {"nod": {"type": "stdio","command": ` + program + `,"args": []}}}`,
		"opencode":       `{"mcp": {"nod": {"type": "local","command": [` + program + `]}}}`,
		"codex": `[mcp_servers.nod]command = ` + program + `env_vars = ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", ` +
			`"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"]`,
	}
	for name, config := range clientConfigs {
		entry, err := config.formatEntry(`C:\Program Files\R&D\nod-mcp.exe`)
		actual := strings.NewReplacer("\n", "", "  ", "").Replace(string(entry))
		if err != nil || actual != expectedEntries[name] {
			t.Errorf("the entry of %s is\n%s (%v), expected\n%s", name, actual, err, expectedEntries[name])
		}
	}
}
