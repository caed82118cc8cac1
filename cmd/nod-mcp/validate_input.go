package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// stdinName is the argument that stands for standard input.
const stdinName = "-"

// A validationInput is one file or site to validate.
type validationInput struct {
	name   string
	isSite bool
	err    error // why a directory gave no files
}

// expandInputs replaces each directory with its files, and returns at least one input for each argument.
// What exists on disk takes precedence over a domain of the same name, except for a directory with no manifests.
func expandInputs(arguments []string) []validationInput {
	var inputs []validationInput
	for _, argument := range arguments {
		info, err := os.Stat(argument)
		if err != nil || !info.IsDir() || argument == stdinName {
			inputs = append(inputs, validationInput{name: argument, isSite: err != nil && isSiteName(argument)})
			continue
		}
		files, err := listManifestFiles(argument)
		if err != nil {
			files = []validationInput{{name: argument, isSite: isSiteName(argument), err: err}}
		}
		inputs = append(inputs, files...)
	}
	return inputs
}

// listManifestFiles returns a directory's *.json files by name. Like a shell, it skips hidden ones, such as macOS's ._nod.json.
func listManifestFiles(directory string) ([]validationInput, error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	var files []validationInput
	for _, entry := range entries {
		isJSON := strings.EqualFold(filepath.Ext(entry.Name()), ".json")
		if isJSON && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, validationInput{name: filepath.Join(directory, entry.Name())})
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: the directory has no *.json file (subdirectories are not searched)", directory)
	}
	return files, nil
}

// isSiteName keeps a missing file, such as nod.json or site.io/nod, from being looked up on the web.
func isSiteName(argument string) bool {
	isPath := strings.ContainsAny(strings.TrimSuffix(argument, "/"), `/\`) || strings.Contains(argument, ".json.")
	return strings.Contains(argument, "://") || (!isPath && model.LooksLikeDomain(argument))
}

func (input validationInput) validate(ctx context.Context, service *tools.ToolService) (*report.Validation, error) {
	if input.isSite {
		validation, err := service.ValidateSite(ctx, input.name)
		if err != nil && !strings.Contains(input.name, "://") {
			fmt.Fprintf(os.Stderr, "nod-mcp: there is no file %q, so it was taken for a domain.\n", input.name)
		}
		return validation, err
	}
	if input.err != nil {
		return nil, input.err
	}
	ctx, releaseMemory := memorybudget.WithScope(ctx)
	defer releaseMemory()
	file, err := readManifestFile(ctx, input.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such file (for a site, give its domain or its https:// URL)", input.name)
	}
	if err != nil {
		return nil, err
	}
	document := &model.Document{URL: input.name, Body: file}
	if input.name == stdinName {
		document.URL = "<stdin>"
	}
	return service.ValidateDocument(ctx, document)
}

// readManifestFile reads one byte past lint.MaxBytes, which is enough for a larger file to be refused.
func readManifestFile(ctx context.Context, name string) ([]byte, error) {
	file := os.Stdin
	if name != stdinName {
		opened, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	return memorybudget.ReadAll(ctx, memorybudget.Input{Reader: file, Sender: name, MaxBytes: lint.MaxBytes + 1, CostFactor: lint.CostFactor})
}
