package demo

import "slices"

type product struct {
	SKU         string  `json:"sku"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Price       float64 `json:"price" jsonschema:"In USD, before tax"`
	stockCount  int
}

var products = []product{
	{SKU: "TENT-2P", Name: "Two-person tent", Description: "Three seasons, 1.3 kg", Price: 329, stockCount: 3},
	{SKU: "TENT-4S", Name: "Expedition tent", Description: "Four seasons, sleeps three", Price: 689, stockCount: 1},
	{SKU: "PACK-45", Name: "45-litre pack", Description: "Framed backpack with a rain cover", Price: 179, stockCount: 12},
	{SKU: "SHOE-TR", Name: "Trail running shoes", Description: "Grippy and quick to dry", Price: 124.5, stockCount: 20},
	{SKU: "STOVE-1", Name: "Canister stove", Description: "Boils a litre in four minutes", Price: 48, stockCount: 40},
	{SKU: "LAMP-H", Name: "Headlamp", Description: "Rechargeable, 400 lumens", Price: 36, stockCount: 0},
}

type productQuery struct {
	Words    string   `json:"q" jsonschema:"Words in a product's name or description"`
	MaxPrice *float64 `json:"max_price,omitempty"`
}

type productID struct {
	SKU string `json:"sku"`
}

type productLine struct {
	productID
	Quantity int `json:"quantity"`
}

func (l productLine) getItem() (id string, quantity int) { return l.SKU, l.Quantity }

type shipping struct {
	Address string `json:"shipping_address,omitempty" jsonschema:"The account's own if left out"`
}

type productOrderRequest struct {
	Items []productLine `json:"items"`
	shipping
}

type returnRequest struct {
	orderID
	Reason string `json:"reason"`
}

type shop struct {
	Orders orderBook[productLine]   `json:"orders"`
	carts  map[string][]productLine // by session ID
}

func newShop(localClock clock) service {
	s := &shop{Orders: newOrderBook[productLine]("SW", localClock), carts: map[string][]productLine{}}
	for _, item := range products {
		s.Orders.stock[item.SKU] = stockItem{price: item.Price, quantity: item.stockCount}
	}
	return s
}

func (s *shop) listOperations() []*operation {
	const orderPath = "/api/orders/{order_id}"
	return slices.Concat([]*operation{
		newConstantOperation("GET /api/products", "listProducts", "List every product", itemList[product]{Items: products}),
		newOperation("GET /api/search", "searchProducts", "Find products by words and price", searchProducts),
		newOperation("GET /api/products/{sku}/price", "getPrice", "Show one product and its price", getProduct),
		newOperation("GET /api/inventory/{sku}", "getStock", "Say how many are on hand", s.getStock),
		newOperation("POST /api/orders", "placeOrder", "Order products", s.placeOrder).withSecurity(schemeBearer),
		newOperation("GET "+orderPath, "getOrder", "Track an order", s.Orders.getOrder).withSecurity(schemeBearer),
		newOperation("PATCH "+orderPath, "modifyOrder", "Change an order's items", s.Orders.modifyOrder).withSecurity(schemeBearer),
		newOperation("DELETE "+orderPath, "cancelOrder", "Cancel an order", s.Orders.cancelOrder).withSecurity(schemeBearer),
		newOperation("POST /api/returns", "startReturn", "Return a whole order", s.returnOrder).withSecurity(schemeBearer),
	}, s.listCartOperations(), listOAuthOperations())
}

func searchProducts(query productQuery) (itemList[product], error) {
	var found itemList[product]
	for _, item := range products {
		if matchesQuery(item.Name+" "+item.Description, query.Words) && !isAbovePrice(item.Price, query.MaxPrice) {
			found.Items = append(found.Items, item)
		}
	}
	return found, nil
}

func getProduct(input productID) (product, error) {
	index := slices.IndexFunc(products, func(item product) bool { return item.SKU == input.SKU })
	if index < 0 {
		return product{}, newNotFoundError("product", input.SKU)
	}
	return products[index], nil
}

func (s *shop) getStock(input productID) (productLine, error) {
	if _, err := getProduct(input); err != nil {
		return productLine{}, err
	}
	return productLine{SKU: input.SKU, Quantity: s.Orders.countAvailable(input.SKU, nil)}, nil
}

func (s *shop) placeOrder(request productOrderRequest) (*order[productLine], error) {
	return s.Orders.placeOrder(request.Items, statusPacking)
}

func (s *shop) returnOrder(request returnRequest) (*order[productLine], error) {
	return s.Orders.closeOrder(request.ID, statusReturned)
}
