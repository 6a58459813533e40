package store

// TableID is a table's byte in stored keys.
type TableID byte

// The ids of all tables, in one list so that no two share one. They are part of
// the stored format: add at the end, and never use one again. 0 is the store's
// own, and 255 is not to be used.
const (
	Timers TableID = iota + 1

	Accounts
	Tokens
	TokensByAccount
	DomainNames
	DomainSettings
	Roles
	Memberships

	Swarms
	Members
	Invites

	MadeUpKeys
	KeyGenerations
	OwnKeys
	OwnKeyCounts

	Fences
	Leases

	Tasks
	TaskNames
	TaskRequests
	TaskResults
	TaskProgress
	TaskAnswers
	TaskQueue
	TasksByState
	TasksByFinish
	TaskTypeCounts
	TaskTally
	TaskCompletions
	TaskDedupKeys
	TaskDependents
	TaskDescendants
	TaskFamilies
	TaskCascades
	TaskTypesClaimed
	ChoicesByRequester

	Locks

	PrivateState
	PrivateVersions

	LedgerSize
	LedgerEntries
	LedgerHashes
	LedgerIndex

	Events
	EventsOfTasksDone
	EventsByType
	EventSpans

	OpenLanes
	LaneLoads
	OpenDomains
	LastDomains
	HeldIn
	TasksByOrigin
	Subscriptions
	SubscribedTypes

	ContractTypes
	ContractVersions
	ContractSchemas

	Relations
	GraphSize
	Traces
	TracesByExpiry
	TraceStock

	Gates
	Approvals
	ApprovalTexts
	ApprovalsByStatus
	ApprovalsByPlan
	ApprovalsByEnd
	ApprovalTally
	ApprovalsPending

	Reputations
	Proposals
	ProposalTexts
	ProposalIndex
	ProposalsByEnd
	ProposalTally
	ProposalsOpen
	ProposalTopics
	BallotsDue
	RecentProposals

	Schedules
	ScheduleTexts
	SchedulePings
	ScheduleTally
	ScheduleSubjects
	SchedulesByDue
	ScheduleSlots
	ScheduleSlotsAsked
	Findings
	FindingsBySchedule
	FindingsOpen
	FindingsByCure
	Presence
	Absences

	KnowledgeItems
	KnowledgeByTier
	KnowledgeTexts
	KnowledgeVersions
	KnowledgeRejections
	KnowledgeHistory
	Conflicts
	ConflictIndex
	ConflictCount

	Bookings
	Earmarks
	TaskDeals
	TaskNeedCounts
	TaskLines
	TaskLineHeads
	TasksOpenForBids

	TableHeads
	TableTally
	TableNumbers
	TableShapes
	TableReports
	Uploads
	UploadsOpen
	UploadsInReading
	UploadParts
	ChunkUses
	Chunks
	LLMPolicies
	LLMBudgets

	RetentionDues

	DocumentHeads
	DocumentTexts
	DocumentNumbers
	Runs
	RunReports
	RunsByTarget
	RunTallies
	QuestionSets
	QuestionSetTexts
	QuestionSetFloor
	Suggestions

	DemandTerms
	RecentQuestions
	RejectedThings
	MarkedRows
	Preferences
	StructureChanges
	QualityFigures
	ShelfAges
	ShelfPlaces
	Resets
	KnowledgeFloor
	CarryoverSources
	CarriedItems
	CarryoverChoice
	CarryoverOutcomes
	Imports
	Assets
	AssetVersion

	// EndOfTables is no table, and stays last.
	EndOfTables
)
