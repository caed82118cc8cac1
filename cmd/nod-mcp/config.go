package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

type configCommand struct {
	Client string `arg:"" enum:"${clients}" help:"One of ${enum}."`
}

// A clientConfig is where an MCP client keeps its servers, and in what form.
type clientConfig struct {
	location string // PROGRAM stands for the path of nod-mcp
	// directoryByOS is where the file is, if that depends on the operating system.
	directoryByOS map[string]string

	serversKey    string
	entryType     string // the entry's "type", if it has one
	isCommandList bool   // the program and its arguments are one list
	isTOML        bool
}

var clientConfigs = map[string]clientConfig{
	"claude-desktop": {
		serversKey: "mcpServers",
		location:   "claude_desktop_config.json, which Settings > Developer > Edit Config opens. Then restart Claude Desktop",
		directoryByOS: map[string]string{
			"darwin":  "~/Library/Application Support/Claude/",
			"windows": `%APPDATA%\Claude\ (for the Store build, %LOCALAPPDATA%\Packages\Claude_*\LocalCache\Roaming\Claude\)`,
		},
	},
	"claude-code": {
		serversKey: "mcpServers", entryType: "stdio",
		location: ".mcp.json in your project's root. For every project, run instead: claude mcp add --scope user nod -- PROGRAM",
	},
	"codex": {
		serversKey: "mcp_servers", isTOML: true,
		location: "~/.codex/config.toml, or .codex/config.toml for one trusted project",
	},
	"cursor": {
		serversKey: "mcpServers", entryType: "stdio",
		location: "~/.cursor/mcp.json, or .cursor/mcp.json for one project",
	},
	"gemini": {
		serversKey: "mcpServers",
		location:   "~/.gemini/settings.json, or .gemini/settings.json for one project",
	},
	"opencode": {
		serversKey: "mcp", entryType: "local", isCommandList: true,
		location: "~/.config/opencode/opencode.json, or opencode.json for one project",
	},
	"trae": {
		serversKey: "mcpServers",
		location:   "Settings > MCP > Add > Add Manually, or .trae/mcp.json once project-level MCP is turned on",
	},
	"vscode": {
		serversKey: "servers", entryType: "stdio",
		location: `.vscode/mcp.json, or the file that the command "MCP: Open User Configuration" opens`,
	},
}

// codexVariables are what Codex would otherwise remove from a server's environment:
// those that open a browser on Linux, and the one that locates the credentials and receipts there.
var codexVariables = []string{
	"BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME",
}

func clientNames() string { return strings.Join(slices.Sorted(maps.Keys(clientConfigs)), ",") }

type serverEntry[Command any] struct {
	Type    string    `json:"type,omitempty"`
	Command Command   `json:"command"`
	Args    *[]string `json:"args,omitzero"`
}

// formatEntry returns the configuration that starts program.
func (c clientConfig) formatEntry(program string) ([]byte, error) {
	switch {
	case c.isTOML:
		// A JSON string is also a TOML basic string.
		quotedProgram, err := jsontext.AppendQuote(nil, program)
		variables := `"` + strings.Join(codexVariables, `", "`) + `"`
		return fmt.Appendf(nil, "[%s.nod]\ncommand = %s\nenv_vars = [%s]", c.serversKey, quotedProgram, variables), err
	case c.isCommandList:
		return marshalEntry(c.serversKey, serverEntry[[]string]{Type: c.entryType, Command: []string{program}})
	default:
		return marshalEntry(c.serversKey, serverEntry[string]{Type: c.entryType, Command: program, Args: &[]string{}})
	}
}

func marshalEntry[Command any](serversKey string, entry serverEntry[Command]) ([]byte, error) {
	return json.Marshal(map[string]map[string]serverEntry[Command]{serversKey: {"nod": entry}}, jsontext.WithIndent("  "))
}

// Run prints the entry on stdout and the instructions on stderr, so that the entry can be piped to a file.
func (c *configCommand) Run(*settings) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if regexp.MustCompile(`[/\\]go-build\d*[/\\]`).MatchString(program) {
		return errors.New("under `go run` this program is a temporary file; run `make install`, then `nod-mcp config`")
	}
	config := clientConfigs[c.Client]
	entry, err := config.formatEntry(program)
	if err != nil {
		return err
	}
	if _, err := fmt.Printf("%s\n", entry); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Merge this into", strings.Replace(config.location, "PROGRAM", `"`+program+`"`, 1))
	if directory := config.directoryByOS[runtime.GOOS]; directory != "" {
		fmt.Fprintln(os.Stderr, "The file is in", directory)
	}
	if c.Client == "trae" && strings.Contains(program, " ") {
		fmt.Fprintln(os.Stderr, "Trae does not accept a space in a command. Install nod-mcp in a directory that has none, and run this again.")
	}
	return nil
}
