package dev.datamart.plan;

import dev.datamart.model.Entity;
import dev.datamart.model.Requests;
import java.util.Collection;

/** Whether a plan may run. */
public enum Verdict {
    /** It needs no approval, or is the rest of a plan that has one. */
    RUN,
    /** A person has just approved it, which must be recorded before its first step. */
    BEGIN_APPROVAL,
    HOLD;

    public static Verdict on(Entity entity, Plan plan, Requests requests, Collection<Approval> recorded) {
        boolean needsApproval = switch (entity.policy().approval()) {
            case NEVER -> false;
            case ALWAYS -> !plan.isEmpty();
            case RISKY -> !plan.risksBeyond(entity.policy().droppedColumns()).isEmpty();
        };
        if (!needsApproval || recorded.stream().anyMatch(approval -> approval.covers(entity, plan))) {
            return RUN;
        }
        return requests.approvedPlans().contains(plan.id()) ? BEGIN_APPROVAL : HOLD;
    }
}
