package safehttp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"
)

// ErrRedirect is wrapped by every refusal to follow a redirect.
var ErrRedirect = errors.New("redirect refused")

var errTruncated = errors.New("the connection closed before the response was complete")

// A TooLargeError holds the limit that a body exceeded, in bytes.
type TooLargeError int64

func (e TooLargeError) Error() string {
	if e < 1<<20 {
		return fmt.Sprintf("larger than the limit of %d KiB", int64(e)>>10)
	}
	return fmt.Sprintf("larger than the limit of %d MiB", int64(e)>>20)
}

type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("no answer within %s (NOD_TIMEOUT)", time.Duration(e))
}

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// StripURL removes the *url.Error that http.Client adds to an error, because a URL can hold a secret such as a cart key.
func StripURL(err error) error {
	if urlError, found := errors.AsType[*url.Error](err); found {
		return urlError.Err
	}
	return err
}

// explainError returns a transport's error with its cause and, where there is one, the setting that fixes it.
func explainError(err error) error {
	if refusal, found := errors.AsType[*privateAddressError](err); found {
		return refusal
	}
	if operation, found := errors.AsType[*net.OpError](err); found && operation.Op == "proxyconnect" {
		return fmt.Errorf("the proxy in HTTPS_PROXY cannot be reached: %w", operation.Err)
	}
	if lookup, found := errors.AsType[*net.DNSError](err); found {
		if lookup.IsNotFound {
			return fmt.Errorf("the name %s does not exist; check its spelling", lookup.Name)
		}
		return fmt.Errorf("the name %s could not be looked up; check its spelling and the network", lookup.Name)
	}
	if authority, found := errors.AsType[x509.UnknownAuthorityError](err); found {
		return fmt.Errorf("its TLS certificate is not trusted (%w); to trust its authority, set SSL_CERT_FILE", authority)
	}
	if verification, found := errors.AsType[*tls.CertificateVerificationError](err); found {
		return fmt.Errorf("its TLS certificate is not valid: %w", verification.Err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}
