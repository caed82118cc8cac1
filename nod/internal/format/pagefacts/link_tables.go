package pagefacts

import "github.com/nodmcp/nod-mcp/nod/internal/format/words"

// A linkKind is the vocabulary of the links for one purpose.
type linkKind struct {
	// phrases identify a link wherever they occur in its text: "Book a table for tonight".
	phrases *words.Set
	// labels are ambiguous words, which count only as the whole text, less fillerWords: "Book now", but not "Our book".
	labels *words.Set
	// verbs count at the start of a text that has one of bookableWords or ends in one of urgencyWords: "Schedule Inspection Now".
	verbs *words.Set
	// weakLabels are labels that count only when the page has no other link of the kind.
	weakLabels *words.Set
	// exclusions reject a link, as commonExclusions do.
	exclusions *words.Set
	// vendors are matched against the words of a URL's host and path; see link.isOnHost.
	vendors *words.Set
}

var emptySet = words.NewSet("")

var menuKind = linkKind{
	phrases: words.NewSet(`menu, menus, menue, ourmenu, foodmenu, lunchmenu, dinnermenu, wine list, drinks list, drink list, bill of fare, speisekarte, speisekarten
		speisenkarte, getränkekarte, mittagskarte, abendkarte, wochenkarte, tageskarte, menükarte, speiseplan, unsere karte, zur karte
		la carte, notre carte, nos cartes, la carta, nuestra carta, ver carta, ementa, cardápio, menukaart, lunchkaart, dinerkaart
		onze kaart, meny, menyer, menukort, ruokalista, jadłospis, karta dań, jídelní lístek, étlap, meniu, μενού, меню, メニュー
		お品書き, おしながき, 献立, 菜单, 菜單, 餐牌`),
	labels: words.NewSet("carta, speisen"),
	verbs:  emptySet,
	weakLabels: words.NewSet(`carte, food, food and drink, food and drinks, food drink, food drinks, essen trinken, essen und trinken
		our food, breakfast, brunch, lunch, dinner, mittagstisch`),
	exclusions: words.NewSet(`mobile menu, site menu, top menu, footer menu, primary menu, sub menu, open menu, close
		toggle, skip, jump, navigation, nav, back to, menu item, öffnen, schließen, ouvrir, fermer
		abrir, cerrar, apri, chiudi, sluiten, ask, contact, aller au, sur la carte, map, maps, 閉じる, 開く`),
	vendors: words.NewSet("singleplatform com, mymenuweb com, menupages com, imenupro com, leggimenu it"),
}

// mainMenuPhrases name the navigation in a link within the page, and a restaurant's food in a link to another page or a PDF.
var mainMenuPhrases = words.NewSet("main menu, menu principal, menu principale")

//nolint:misspell // Vendors' names are not English words.
var bookingKind = linkKind{
	phrases: words.NewSet(`reservation, reservations, book now, book online, booknow, bookonline, online booking, book a, book an
		book your, book my, book with, book direct, book table, make a booking, reserve a, reserve your, reserve now, reserve online
		find a table, an appointment, request appointment, make appointment, online appointment, appointment request
		online scheduling, check availability, reservierung, reservierungen, reservieren, tischreservierung, buchen, onlinebuchung
		buchungsanfrage, terminbuchung, terminanfrage, terminvereinbarung, termin vereinbaren, termin anfragen, online termin
		onlinetermin, réserver, réservez, prendre rendez-vous, prenez rendez-vous, prendre rdv, rendez-vous en ligne, rdv en ligne
		reservar, reservas, reservaciones, pedir cita, pide cita, pide tu cita, cita previa, cita online, solicitar cita, agendar
		agenda tu cita, prenota, prenotare, prenotazione, prenotazioni, marcação, marcações, marcar consulta, agendamento, agende
		reserveren, reserveer, reservering, afspraak maken, een afspraak, boek nu, nu boeken, online boeken, boka, bordsbokning
		bestil bord, bestill bord, book bord, bestil tid, bestill time, varaa, ajanvaraus, pöytävaraus, rezerwacja, rezerwacje
		rezerwuj, zarezerwuj, umów wizytę, rezervace, rezervovat, foglalás, asztalfoglalás, rezervare, rezervări, κράτηση
		book here, schedule here, here to schedule, appointment scheduling, appointment form
		table booking, table bookings, booking request, booking form, booking enquiry, booking inquiry, appointment booking
		online appointments, request appt, online termine, termine online, termin online, buchungen, online buchung, je réserve
		prise de rendez-vous, prise de rdv, demande de rendez-vous, prendre un rendez-vous, tu reserva, su reserva, una reserva
		sua reserva, uma reserva, una cita, un appuntamento, maak afspraak, afspraak online, online afspraak, je afspraak, uw afspraak
		randevu al, rezervasyon, 예약, забронировать, бронирование, записаться, 予約, 预约, 預約, 预订, 預訂, 訂位, 订位, 订座, 訂房`),
	labels: words.NewSet(`book, booking, bookings, reserve, appointment, appointments, buchung, termin, rendez-vous, rdv, reserva
		cita, citas, afspraak, boeken, bokning`),
	verbs:      words.NewSet("book, schedule, reserve, reserva"),
	weakLabels: emptySet,
	exclusions: words.NewSet(`booking com, book club, book store, book shop, book launch, book signing, guest book, look book, gift
		voucher, gutschein, demo, indian reservation, derechos, direitos, my booking, my bookings, my reservation, my reservations
		my appointments, our book, the book, new book, schedule of, schedule for, no reservations, what to expect, preparing for`),
	vendors: words.NewSet(`opentable, resy com, exploretock com, sevenrooms com, thefork, lafourchette, eltenedor, quandoo
		resdiary com, tablecheck com, bookatable, zenchef com, covermanager com, formitable com, resmio, dishcult com, tableagent com
		eveve com, tables toasttab com, yelp com reservations, reservation dish co, nowbookit com, tablein com, inline app
		designmynight com book, calendly com, acuityscheduling com, as me, setmore com, simplybook, youcanbook me
		squareup com appointments, book squareup com, square site book, booksy com, vagaro com, fresha com, treatwell, planity com
		salonized com, phorest com, phorest me, gettimely com, schedulicity com, styleseat com, glossgenius com, mindbodyonline com
		secure-booker com, booker com, salonbiz com, bokadirekt se, zocdoc com, doctolib, janeapp com, cliniko com, nexhealth com
		localmed com, healthengine com, hotdoc com, flexbook me, terminland de, book housecallpro com, cloudbeds com
		thinkreservations com, resnexus com, synxis com, beds24 com, direct-book com, freetobook com, booking com hotel
		optios net, dashbooking com, schedulista com, appointy com, bookeo com, salonrunner com, mangomint com, joinblvd com, zenoti com
		getsquire com, book thecut co, massagebook com, rosysalonsoftware com, dentr net, flexbook dental, book getweave com
		rezdy com, checkfront com, littlehotelier com, resos com, tableo com, guestplan com, easytable com, obee com au
		fareharbor com, airrsv net, coubic com, reserva be`),
}

var orderKind = linkKind{
	phrases: words.NewSet(`order online, online order, online orders, online ordering, orderonline, order now, order here, order ahead
		order pickup, order pick up, order delivery, order takeout, order take out, order takeaway, order food, order to go, order for
		order from, order on, order with, order via, order direct, place an order, place order, place your order, start order
		start your order, start an order, menu order, menu and order, click and collect, click collect, bestellen, onlinebestellung
		online bestellung, commander en ligne, commandez, commande en ligne, pedir online, pide online, pedido online, pedidos online
		hacer pedido, haz tu pedido, pedir ahora, ordena, ordenar ahora, ordina, ordinare, ordini online, encomendar, peça online
		fazer pedido, bestel, beställ, bestil online, bestill mat, tilaa ruokaa, zamów, rendelés, comandă online, заказать, ご注文
		注文する, オンライン注文, モバイルオーダー, 点餐, 點餐, 订餐, 訂餐, 订购, 訂購`),
	labels: words.NewSet("order, ordering, commander, bestellung, pedidos, pedir, encomendas, 注文"),
	verbs:  words.NewSet("order"),
	weakLabels: words.NewSet(`order form, how to order, pre-order, preorder, buy, shop, shop all, online store
		 webshop, onlineshop, e-shop, webwinkel, boutique en ligne, tienda online
		loja online, negozio online, オンラインショップ, オンラインストア, 線上商店`),
	exclusions: words.NewSet(`order of, in order, your copy, court order, gift, gifts, voucher, gutschein, gutscheine, cadeaubon, contact lenses
		newsletter, my order, my orders, brochure, a catalog, a catalogue, prescription, prescriptions, rezept`),
	vendors: words.NewSet(`doordash com, order online, ubereats com, grubhub com, seamless com, postmates com, skipthedishes com
		trycaviar com, deliveroo, just-eat, justeat, menulog, lieferando, thuisbezorgd nl, takeaway com, pyszne pl, wolt com
		glovoapp com, foodpanda, foodora, ifood com, rappi, demae-can com, chownow com, order toasttab com, toasttab com local order
		toasttab com online, slicelife com, clover com online-ordering, cloveronline com, olo com, menufy com, beyondmenu com
		foodbooking com, gloriafood com, flipdish, mylightspeed app, order spoton com, hrpos heartland us, orderyoyo com, bopple app
		ezcater com, orderonlinemenu com, chinesemenuonline com, orderspoon com, order toast site, foodhub, mealkeyway com`),
}

//nolint:misspell // Not every word is English.
var contactWords = words.NewSet(`contact, contacts, contactus, get in touch, find us, visit us, location, kontakt, anfahrt, contacto
	contactos, contáctanos, contactar, contatti, contattaci, contato, contactez, nous contacter, yhteystiedot, kapcsolat, επικοινωνία
	контакты, お問い合わせ, お問合せ, アクセス, 店舗情報, 联系我们, 聯絡我們, 聯繫我們`)

var contactExclusions = words.NewSet("lens, lenses")

// navigationWords are entries of nearly every site's navigation, and of no restaurant's menu.
var navigationWords = words.NewSet(`home, about, contact, start, startseite, über uns, kontakt, accueil, inicio, contacto, chi siamo
	contatti, over ons, ホーム, 首页, 首頁`)

// commonExclusions mark a link that is about an order or a booking, and is no way to make one.
var commonExclusions = words.NewSet(`terms, conditions, policy, policies, privacy, faq, faqs, track, tracking, status, history, cancel
	cancellation, cancellations, manage, modify, change a, change an, change my, change your, change reservation, change booking
	change appointment, change order, reschedule, existing, account, powered by, reviews
	careers, blog, news, agb, bedingungen, stornieren, stornierung, datenschutz, annuler, annulation, suivi, cadeau, cadeaux, cgv
	condiciones, cancelar, política, condizioni, termini, voorwaarden, annuleren, regulamin, キャンセル, 規約, 変更, 確認, 取消, 须知
	須知, 查询, 查詢`)

// signInPhrases exclude a link by its text alone: a vendor's booking page often has a path such as "/login".
var signInPhrases = words.NewSet("login, log in, sign in")

// fillerWords may accompany a label.
var fillerWords = words.NewSet(`now, online, here, today, make, a, an, request, view, see, click, to, jetzt, hier, en ligne, ahora, ya
	aquí, ora, agora, nu, html, htm, php, asp, aspx, pdf, index`)

var urgencyWords = words.NewSet("now, online, today, here, ahora, ya")

var bookableWords = words.NewSet(`a, an, your, my, appointment, appointments, appt, consultation, consult, service, visit, table, room
	rooms, stay, session, exam, treatment, estimate, inspection, repair, tu, su, mesa, class, lesson, lessons, massage, tour, party, event
	cleaning, oil change, haircut, tee time, flowers, cake, cakes, catering, pizza, lunch, dinner, coffee, takeout, carryout, carry out`)

// excludedHosts are never a way to order or book, whatever the link's text says.
var excludedHosts = words.NewSet(`facebook com, fb com, fb me, m me, instagram com, twitter com, x com, tiktok com, youtube com
	youtu be, pinterest, linkedin com, tripadvisor, wikipedia org, maps google, google com maps, maps app goo gl, apps apple com
	itunes apple com, openstreetmap org, maps apple com, mappy com, waze com, play google com, amazon, goodreads com, example com`)
