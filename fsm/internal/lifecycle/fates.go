package lifecycle

import "github.com/moot/moot/fsm/internal/store"

// Every table is in one of these lists, and a test says so. What a reset does to
// them is part of the entry format.
var (
	// dropped lose all their rows in a reset's last step.
	dropped = []store.TableID{
		store.Leases, store.Locks, store.PrivateState, store.RetentionDues,

		store.Tasks, store.TaskNames, store.TaskRequests, store.TaskResults, store.TaskProgress, store.TaskAnswers, store.TaskQueue,
		store.TasksByState, store.TasksByFinish, store.TaskTypeCounts, store.TaskCompletions, store.TaskDedupKeys, store.TaskDependents,
		store.TaskDescendants, store.TaskFamilies, store.TaskCascades, store.ChoicesByRequester, store.OpenLanes, store.LaneLoads,
		store.TasksByOrigin, store.TaskDeals, store.TaskNeedCounts, store.TaskLines, store.TaskLineHeads, store.TasksOpenForBids,

		store.Events, store.EventsOfTasksDone, store.EventsByType,
		store.Relations, store.GraphSize, store.Traces, store.TracesByExpiry, store.TraceStock,

		store.Approvals, store.ApprovalTexts, store.ApprovalsByStatus, store.ApprovalsByPlan, store.ApprovalsByEnd, store.ApprovalsPending,
		store.Proposals, store.ProposalTexts, store.ProposalIndex, store.ProposalsByEnd, store.ProposalsOpen,

		store.Schedules, store.ScheduleTexts, store.SchedulePings, store.ScheduleSubjects, store.SchedulesByDue, store.ScheduleSlots,
		store.ScheduleSlotsAsked, store.Findings, store.FindingsBySchedule, store.FindingsOpen, store.FindingsByCure,

		store.CarryoverChoice, store.CarryoverOutcomes,
	}

	// emptied lose theirs in the same step, to their own area's Reset.
	emptied = []store.TableID{
		store.KnowledgeItems, store.KnowledgeByTier, store.KnowledgeTexts, store.KnowledgeVersions, store.KnowledgeRejections,
		store.KnowledgeHistory, store.Conflicts, store.ConflictIndex,
		store.TableHeads, store.TableTally, store.TableShapes, store.TableReports, store.Uploads, store.UploadsOpen,
		store.UploadsInReading, store.UploadParts, store.ChunkUses, store.Chunks,
		store.DocumentHeads, store.DocumentTexts,
		store.Runs, store.RunReports, store.RunsByTarget, store.QuestionSets, store.QuestionSetTexts, store.Suggestions,
		store.DemandTerms, store.RecentQuestions, store.RejectedThings, store.MarkedRows, store.Preferences, store.StructureChanges,
		store.QualityFigures, store.ShelfAges, store.ShelfPlaces,
	}

	kept = []store.TableID{
		// A reset is no way round governance, a quarantine, a decided topic or the model's cap.
		store.LedgerSize, store.LedgerEntries, store.LedgerHashes, store.LedgerIndex,
		store.Roles, store.Gates, store.Reputations, store.ProposalTopics, store.LLMPolicies, store.LLMBudgets,

		// What admins have set up, and which types have had a worker.
		store.DomainSettings, store.ContractTypes, store.ContractVersions, store.ContractSchemas,
		store.Subscriptions, store.SubscribedTypes, store.TaskTypesClaimed,

		// A late repeat of a write from before must not be done again.
		store.MadeUpKeys, store.KeyGenerations, store.OwnKeys, store.OwnKeyCounts,

		// No number repeats.
		store.TaskTally, store.EventSpans, store.PrivateVersions, store.ApprovalTally, store.ProposalTally, store.ScheduleTally,
		store.ConflictCount, store.KnowledgeFloor, store.TableNumbers, store.DocumentNumbers, store.RunTallies, store.QuestionSetFloor,

		store.Resets, store.CarryoverSources, store.CarriedItems,
	}

	// ofSwarm have no rows under a domain. Those that point into one go with what they point at.
	ofSwarm = []store.TableID{
		store.Timers, store.Accounts, store.Tokens, store.TokensByAccount, store.DomainNames, store.Memberships,
		store.Swarms, store.Members, store.Invites, store.Fences, store.OpenDomains, store.LastDomains, store.HeldIn,
		store.BallotsDue, store.RecentProposals, store.Presence, store.Absences, store.Bookings, store.Earmarks,
		store.Imports, store.Assets, store.AssetVersion,
	}
)

// Fates gives the tables that a reset empties, those that it keeps, and those of
// which no domain has its own.
func Fates() (removed, lasting, shared []store.TableID) {
	return append(dropped[:len(dropped):len(dropped)], emptied...), kept, ofSwarm
}
