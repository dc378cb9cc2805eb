package schemas

// A Design is what a plan says of its design surfaces: the places where a stage meets data, callers or rules that are not its own.
// It is written after the plan, and only for one that has such a surface, or several stages and a variation point.
type Design struct {
	Surfaces       []SurfaceRow    `json:"surfaces"`
	Inputs         []PreparedInput `json:"inputs"`
	Variations     []Variation     `json:"variations"`
	Seams          []Seam          `json:"seams"`
	Interfaces     []string        `json:"interfaces"`
	Invariants     []string        `json:"invariants"`
	Assumptions    []string        `json:"assumptions"`
	Reach          string          `json:"reach" doc:"how far the change reaches"`
	RollbackSignal string          `json:"rollbackSignal" doc:"what would start a rollback"`
}

// SurfaceKind is a kind of design surface.
type SurfaceKind string

// The kinds of surface. okstra detects all but the last.
const (
	SurfaceExternal      SurfaceKind = "external-interface"
	SurfaceMapping       SurfaceKind = "transformation-mapping"
	SurfacePersistence   SurfaceKind = "persistence"
	SurfacePublicAPI     SurfaceKind = "public-api"
	SurfaceAccess        SurfaceKind = "access"
	SurfaceConfiguration SurfaceKind = "configuration"
	SurfaceManualTest    SurfaceKind = "manual-user-test"
)

func (SurfaceKind) values() []string {
	return names(SurfaceExternal, SurfaceMapping, SurfacePersistence, SurfacePublicAPI, SurfaceAccess, SurfaceConfiguration, SurfaceManualTest)
}

// A SurfaceRow says how one stage deals with one kind of surface.
type SurfaceRow struct {
	Stage    int         `json:"stage"`
	Kind     SurfaceKind `json:"kind"`
	Evidence string      `json:"evidence" doc:"as given"`
	Handling Handling    `json:"handling"`
	Reason   string      `json:"reason"`
	Inputs   []string    `json:"inputs" doc:"DI-1"`
}

// Handling is what a stage needs for a surface.
type Handling string

// The handlings.
const (
	InlineContract Handling = "inline-contract"
	PrepItem       Handling = "prep-item"
	NotApplicable  Handling = "not-applicable"
)

func (Handling) values() []string { return names(InlineContract, PrepItem, NotApplicable) }

// A PreparedInput is a design input that a surface calls for.
type PreparedInput struct {
	ID     string      `json:"id" doc:"DI-1"`
	Kind   SurfaceKind `json:"kind"`
	Stages []int       `json:"stages"`
	DesignInput
	Facts         []Citation `json:"facts"`
	OpenQuestions []string   `json:"openQuestions"`
	Assumption    string     `json:"assumption"`
	Confidence    string     `json:"confidence" doc:"low, medium or high, and why"`
	NeedsPerson   bool       `json:"needsPerson"`
	SafeDefault   string     `json:"safeDefault" doc:"one that can be undone"`
	Guardrails    string     `json:"guardrails"`
	ReviewWhen    string     `json:"reviewWhen"`
	IfStillOpen   string     `json:"ifStillOpen"`
	BlockedBy     Obstacle   `json:"blockedBy"`
	Sample        Sample     `json:"sample"`
}

// Obstacle is the reason why a design input is blocked.
type Obstacle string

// The obstacles.
const (
	NoObstacle           Obstacle = "none"
	businessPolicy       Obstacle = "business-policy"
	outsideAuthority     Obstacle = "outside-authority"
	destructiveMigration Obstacle = "destructive-migration"
	noSafeDefault        Obstacle = "no-safe-default"
)

func (Obstacle) values() []string {
	return names(NoObstacle, businessPolicy, outsideAuthority, destructiveMigration, noSafeDefault)
}

// UncheckedShape is what holds for outside data of which a plan has no [Sample].
const UncheckedShape = "Its shape is unchecked, passing on made-up fixtures is no proof, and the operator is to confirm it on real data."

// A Sample is a file of the project that holds real, captured outside data.
type Sample struct {
	Path     string `json:"path"`
	Source   string `json:"source"`
	Captured string `json:"captured" doc:"when"`
}

// A Variation is a behaviour that has more than one implementation.
type Variation struct {
	Behaviour       string   `json:"behaviour"`
	Implementations []string `json:"implementations"`
	Evidence        string   `json:"evidence"`
	ExtractedAs     string   `json:"extractedAs" doc:"port, interface or function; empty if not extracted"`
	Stage           int      `json:"stage"`
}

// A Seam is where a stage's tests put something else in the place of the real thing.
type Seam struct {
	Stage       int    `json:"stage"`
	Boundary    string `json:"boundary"`
	Injection   string `json:"injection"`
	Replacement string `json:"replacement"`
}
