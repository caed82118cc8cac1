package demo

import "slices"

const maxCartCount = 500

type cartItemRequest struct {
	session
	productLine
}

type cartRemoval struct {
	session
	productID
}

type checkoutRequest struct {
	session
	shipping
}

type cartLine struct {
	Name string `json:"name"`
	productLine
	UnitPrice float64 `json:"unit_price"`
}

type cartResponse struct {
	Items    []cartLine `json:"items"`
	Total    float64    `json:"total"`
	Currency string     `json:"currency"`
}

func (s *shop) listCartOperations() []*operation {
	const itemPath = "/api/cart/items/{sku}"
	return []*operation{
		newOperation("GET /api/cart", "viewCart", "Show this session's cart and its total", s.viewCart).withSecurity(schemeBearer),
		newOperation("POST /api/cart/items", "addToCart", "Add a product to the cart", s.addToCart).withSecurity(schemeBearer),
		newOperation("PATCH "+itemPath, "updateCart", "Set a product's quantity; 0 removes it", s.updateCart).withSecurity(schemeBearer),
		newOperation("DELETE "+itemPath, "removeFromCart", "Remove a product from the cart", s.removeFromCart).withSecurity(schemeBearer),
		newOperation("POST /api/cart/checkout", "checkOut", "Order all that is in the cart", s.checkOutCart).withSecurity(schemeBearer),
	}
}

func (s *shop) viewCart(input session) (cartResponse, error) {
	lines := s.carts[input.SessionID]
	cart := cartResponse{Total: s.Orders.sumPrices(lines), Currency: "USD"}
	for _, line := range lines {
		item := must(getProduct(line.productID))
		cart.Items = append(cart.Items, cartLine{Name: item.Name, productLine: line, UnitPrice: item.Price})
	}
	return cart, nil
}

func (s *shop) addToCart(request cartItemRequest) (cartResponse, error) {
	if _, err := s.Orders.priceLines([]productLine{request.productLine}, nil); err != nil {
		return cartResponse{}, err
	}
	for _, line := range s.carts[request.SessionID] {
		if line.SKU == request.SKU {
			request.Quantity += line.Quantity
		}
	}
	return s.updateCart(request)
}

func (s *shop) updateCart(request cartItemRequest) (cartResponse, error) {
	lines := slices.DeleteFunc(slices.Clone(s.carts[request.SessionID]), func(line productLine) bool { return line.SKU == request.SKU })
	if request.Quantity != 0 {
		if _, err := s.Orders.priceLines([]productLine{request.productLine}, nil); err != nil {
			return cartResponse{}, err
		}
		lines = append(lines, request.productLine)
	}
	delete(s.carts, request.SessionID)
	if len(s.carts) >= maxCartCount {
		clear(s.carts) // a demo needs a bound on its memory more than it needs old carts
	}
	s.carts[request.SessionID] = lines
	return s.viewCart(request.session)
}

func (s *shop) removeFromCart(request cartRemoval) (cartResponse, error) {
	return s.updateCart(cartItemRequest{session: request.session, SKU: request.SKU})
}

func (s *shop) checkOutCart(request checkoutRequest) (*order[productLine], error) {
	lines := s.carts[request.SessionID]
	if len(lines) == 0 {
		return nil, newInvalidError("the cart of this session is empty")
	}
	placed, err := s.Orders.placeOrder(lines, statusPacking)
	if err != nil {
		return nil, err
	}
	delete(s.carts, request.SessionID)
	return placed, nil
}
