package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/atomicfile"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

// refreshTimeout limits a refresh, which continues after its caller has gone.
const refreshTimeout = 30 * time.Second

var errGrantChanged = errors.New("a login or logout replaced it during the refresh")

// Wait blocks until each refresh in progress has saved its tokens. Call it before the process exits.
func (s *Store) Wait() { s.refreshes.Wait() }

// getAccessToken returns an unexpired access token for saved, which is the grant of the entry called name.
func (s *Store) getAccessToken(ctx context.Context, client *http.Client, name string, saved *grant) (string, error) {
	if saved.RefreshToken == "" && hasPassed(saved.ExpiresAt) {
		return "", errors.New("the business issued no refresh token")
	}
	if saved.RefreshToken == "" || !hasPassed(saved.RefreshAt) {
		return saved.AccessToken, nil
	}
	refreshed, err := s.refreshGrant(ctx, client, name, saved)
	switch {
	case err == nil:
		return refreshed.AccessToken, nil
	case !hasPassed(saved.ExpiresAt) && !errors.Is(err, errGrantChanged):
		return saved.AccessToken, nil // the refresh was early, so the old token still works
	}
	return "", fmt.Errorf("it could not be refreshed: %w", err)
}

// refreshGrant holds one lock from reading to saving, since two uses of one refresh token revoke the grant.
// The lock is the entry's own, so a slow token endpoint delays no other business.
func (s *Store) refreshGrant(ctx context.Context, client *http.Client, name string, expired *grant) (*grant, error) {
	nameHash := sha256.Sum256([]byte(name))
	unlock, err := atomicfile.LockSection(ctx, s.Path, fmt.Sprintf("refresh-%x", nameHash[:4]))
	if err != nil {
		return nil, err
	}
	var refreshed *grant
	done := make(chan error, 1)
	// Once the request is sent, the server may rotate the refresh token. So ctx ends only the wait, and the new token is still saved.
	s.refreshes.Go(func() {
		defer unlock()
		detached, release := memorybudget.WithScope(context.WithoutCancel(ctx))
		defer release()
		var err error
		refreshed, err = s.refreshLockedGrant(detached, client, name, expired)
		done <- err
	})
	select {
	case err := <-done:
		return refreshed, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (s *Store) refreshLockedGrant(ctx context.Context, client *http.Client, name string, expired *grant) (*grant, error) {
	file, err := s.readFile()
	if err != nil {
		return nil, err
	}
	current := file.Entries[name].Grant
	switch {
	case current == nil || current.Resource != expired.Resource || !slices.Equal(current.Hosts, expired.Hosts):
		return nil, errGrantChanged // the caller has checked only the scope of the old grant
	case !hasPassed(current.RefreshAt) || current.RefreshToken == "":
		return current, nil // another call refreshed it while this one waited for the lock
	}
	requestContext, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {current.RefreshToken}}
	refreshed, err := current.requestTokens(requestContext, client, form)
	if err != nil {
		return nil, err
	}
	err = s.updateFile(ctx, func(entries map[string]entry) (bool, error) {
		saved := entries[name]
		if saved.Grant == nil || saved.Grant.RefreshToken != current.RefreshToken {
			return false, errGrantChanged
		}
		saved.Grant = refreshed
		entries[name] = saved
		return true, nil
	})
	return refreshed, err
}

// hasPassed reports whether deadline is set and is not in the future.
func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }
