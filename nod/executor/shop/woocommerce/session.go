package woocommerce

import (
	"context"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"net/http"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	cookiePrefix = "wp_woocommerce_session_"
	// cookieSeparator stands between the token and the cookie in a cart ID. Neither a JWT nor base64url has it.
	cookieSeparator = "~"
)

// A session is what a store needs to find a cart. The cart ID holds its token and cookie, so it outlives this process.
type session struct {
	token string // a JWT
	// cookie is "name=value", or "". Before WooCommerce 10.6, a request with rest_route ignores the token and needs it.
	cookie string
	nonce  string // needed for a write before WooCommerce 9.3
	// isEstablished is true for a session from a cart ID, which the store must not replace.
	isEstablished bool
	// isTokenIgnored is true once the store has answered a token with another session.
	isTokenIgnored bool
}

func parseCartID(cartID string) (session, error) {
	token, encodedCookie, hasCookie := strings.Cut(cartID, cookieSeparator)
	cookie, err := base64.RawURLEncoding.DecodeString(encodedCookie)
	cookies, _ := http.ParseCookie(string(cookie))
	isCookieValid := !hasCookie || (err == nil && len(cookies) == 1 && strings.HasPrefix(cookies[0].Name, cookiePrefix))
	isTokenValid := parseSessionID(token) != "" || (token == "" && hasCookie)
	if !isCookieValid || !isTokenValid {
		// The value is not quoted, since it may be most of a valid token.
		return session{}, errors.New("param cart_id is not the ID of a WooCommerce cart; give the whole cart_id from add_to_cart")
	}
	return session{token: token, cookie: string(cookie), isEstablished: true}, nil
}

// formatCartID returns "" if no later request can reach the cart: a store that ignores the token sets its cookie only with the first line.
func (s *session) formatCartID() string {
	switch {
	case s.cookie != "":
		return s.token + cookieSeparator + base64.RawURLEncoding.EncodeToString([]byte(s.cookie))
	case s.isTokenIgnored:
		return ""
	}
	return s.token
}

// parseSessionID returns a token's user_id claim, or "" if it has none. The signature is the store's to verify.
func parseSessionID(token string) string {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return ""
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	var claims struct {
		UserID string `json:"user_id"`
	}
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return ""
	}
	return claims.UserID
}

// sendRequest sends a request to a cart route, each of which returns the whole cart, and updates the session from the response.
func (s *session) sendRequest(ctx context.Context, client *http.Client, method, address string, body []byte) (*cartResponse, error) {
	header := http.Header{}
	for name, value := range map[string]string{"Cart-Token": s.token, "Nonce": s.nonce, "Cookie": s.cookie} {
		if value != "" {
			header.Set(name, value)
		}
	}
	response, err := shop.SendJSON(ctx, client, method, address, header, body)
	if err != nil {
		return nil, err
	}
	if err := s.readHeaders(response); err != nil {
		return nil, err
	}
	cart := &cartResponse{}
	if err := decodeResponse(ctx, response, cart); err != nil {
		return nil, err
	}
	if cart.Items == nil {
		return nil, shop.NewUnreadableError(response, errors.New("it is not a cart"))
	}
	return cart, nil
}

// readHeaders keeps the first token and cookie of a session, so that a cart's ID does not change with each response.
func (s *session) readHeaders(response *pipeline.Response) error {
	token := response.Header.Get("Cart-Token")
	isNewSession := token != "" && parseSessionID(token) != parseSessionID(s.token)
	if isNewSession && s.isEstablished {
		// The store answers an expired token with a new, empty cart.
		return errors.New("the cart has expired; call add_to_cart without cart_id to start a new one")
	}
	if isNewSession {
		s.isTokenIgnored = s.token != ""
		s.token = token
		s.cookie = ""
	}
	if nonce := response.Header.Get("Nonce"); nonce != "" {
		s.nonce = nonce
	}
	for _, line := range response.Header.Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		if err == nil && s.cookie == "" && strings.HasPrefix(cookie.Name, cookiePrefix) && cookie.MaxAge >= 0 {
			s.cookie = cookie.Name + "=" + cookie.Value
		}
	}
	return nil
}
