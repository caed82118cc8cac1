package schemaorg

import (
	"strings"
	"sync"
)

type schemaType struct {
	isLocal bool   // a LocalBusiness, rather than any other Organization
	naics   string // the narrowest code that holds for all of the type, if one does
}

// NAICSOfSchemaType is the NAICS code that a schema.org type implies, or "".
func NAICSOfSchemaType(name string) string { return loadSchemaTypes()[trimVocabulary(name)].naics }

// trimVocabulary drops the vocabulary from "https://schema.org/Store" or "schema:Store".
func trimVocabulary(name string) string { return name[strings.LastIndexAny(name, "/:#")+1:] }

// loadSchemaTypes holds Organization and its subtypes, as of schema.org 30.
var loadSchemaTypes = sync.OnceValue(func() map[string]schemaType {
	types := map[string]schemaType{}
	addTypes := func(isLocal bool, naics, names string) {
		for name := range strings.FieldsSeq(names) {
			types[name] = schemaType{isLocal: isLocal, naics: naics}
		}
	}
	addTypes(true, "722", "FoodEstablishment Bakery Brewery Distillery Winery")
	addTypes(true, "7225", "Restaurant FastFoodRestaurant CafeOrCoffeeShop IceCreamShop")
	addTypes(true, "7224", "BarOrPub")
	addTypes(true, "721", "LodgingBusiness BedAndBreakfast Campground Hostel Hotel Motel Resort SkiResort VacationRental")
	addTypes(true, "62", `MedicalBusiness CommunityHealth CovidTestingFacility Dentist Dermatology DietNutrition Emergency Geriatric
		Gynecologic Hospital IndividualPhysician MedicalClinic Midwifery Nursing Obstetric Oncologic Optometric Otolaryngologic
		Pediatric Physician PhysiciansOffice Physiotherapy PlasticSurgery Podiatric PrimaryCare Psychiatric PublicHealth ChildCare`)
	addTypes(true, "44-45", `Store AutoDealer AutoPartsStore BikeStore BookStore ClothingStore ComputerStore ConvenienceStore
		DepartmentStore ElectronicsStore Florist FurnitureStore GardenStore GasStation GroceryStore HardwareStore HobbyShop
		HomeGoodsStore JewelryStore LiquorStore MensClothingStore MobilePhoneStore MotorcycleDealer MusicStore
		OfficeEquipmentStore Optician OutletStore PetStore Pharmacy ShoeStore SportingGoodsStore TireShop ToyStore`)
	addTypes(true, "54", "ProfessionalService AccountingService")
	addTypes(true, "5411", "LegalService Attorney Notary")
	addTypes(true, "52", "FinancialService AutomatedTeller BankOrCreditUnion InsuranceAgency")
	addTypes(true, "53", "RealEstateAgent AutoRental SelfStorage MovieRentalStore")
	addTypes(true, "23", "Electrician GeneralContractor HVACBusiness HousePainter Plumber RoofingContractor")
	addTypes(true, "71", "AmusementPark BowlingAlley Casino ComedyClub ExerciseGym GolfCourse HealthClub SportsClub TennisComplex")
	addTypes(true, "811", "AutoBodyShop AutoRepair AutoWash MotorcycleRepair")
	addTypes(true, "812", "BeautySalon DaySpa HairSalon NailSalon TattooParlor DryCleaningOrLaundry")
	addTypes(true, "", `LocalBusiness AdultEntertainment AnimalShelter ArchiveOrganization ArtGallery AutomotiveBusiness EmergencyService
		EmploymentAgency EntertainmentBusiness FireStation GovernmentOffice HealthAndBeautyBusiness HomeAndConstructionBusiness
		InternetCafe Library Locksmith MovieTheater MovingCompany NightClub PawnShop PoliceStation PostOffice PublicSwimmingPool
		RadioStation RecyclingCenter ShoppingCenter SportsActivityLocation StadiumOrArena TelevisionStation
		TouristInformationCenter TravelAgency WholesaleStore`)
	addTypes(false, "44-45", "OnlineStore")
	addTypes(false, "61", "EducationalOrganization CollegeOrUniversity ElementarySchool HighSchool MiddleSchool School")
	addTypes(false, "", `Organization Airline Consortium Cooperative Corporation DanceGroup DiagnosticLab FundingAgency FundingScheme
		GovernmentOrganization LibrarySystem MedicalOrganization MusicGroup NGO NewsMediaOrganization OnlineBusiness
		OnlineMarketplace PerformingGroup PoliticalParty Preschool Project ResearchOrganization ResearchProject
		SearchRescueOrganization SportsOrganization SportsTeam TheaterGroup VeterinaryCare WorkersUnion`)
	return types
})
