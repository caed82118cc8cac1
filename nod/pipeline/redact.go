package pipeline

import (
	"errors"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

// newRedactor returns a redactor for every secret that the business may hold, and so might echo.
func (s *session) newRedactor(otherSecrets ...string) *sanitize.Redactor {
	credentials := s.runner.options.Credentials
	if credentials == nil {
		return sanitize.NewSecretRedactor(otherSecrets)
	}
	// A login or a refresh in another process may have replaced the credential that was sent.
	return sanitize.NewSecretRedactor(slices.Concat(credentials.ListSecrets(s.manifest.Domain), []string{s.credential.Secret}, otherSecrets))
}

func redactResponse(redactor *sanitize.Redactor, response *Response) {
	response.Header = nil // it may hold a session cookie
	response.Secrets = nil
	response.Body = redactor.RedactBody(response.Body)
	response.Warnings = redactor.RedactEach(response.Warnings)
	for _, text := range []*string{&response.URL, &response.MediaType, &response.Failure, &response.NextPage, &response.Notice} {
		*text = redactor.RedactText(*text)
	}
}

// redactError covers a secret in a response that was too malformed to read, which an error may quote.
func (s *session) redactError(err error) error {
	message := s.newRedactor().RedactText(err.Error())
	if message == err.Error() {
		return err
	}
	return errors.New(message)
}
