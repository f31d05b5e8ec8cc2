package dev.datamart.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.HeldPlan;
import dev.datamart.api.status.StatusCondition;
import dev.datamart.cli.cluster.EntityName;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Terminal;
import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.model.Reason;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart approve}. */
@Command(
        name = "approve",
        header = "Show a held plan and approve it.",
        description =
                "Sets the annotation " + Annotations.APPROVE
                        + " to the plan's id. It asks first, so without a terminal it needs --plan or --yes. If the plan changes meanwhile, the approval does not count.",
        footer = {"%nExamples:", "  datamart approve trips", "  datamart approve lt/trips -n bikes --plan 3f9a1c07b2d4"
        })
public final class ApproveCommand extends Subcommand {
    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource whose plan is held.")
    String target = "";

    @Option(
            names = "--plan",
            paramLabel = "ID",
            description = "Approve only if the held plan has this id, as datamart plan printed it. Does not ask.")
    @Nullable
    String expected;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    boolean yes;

    @Mixin
    final Output output = new Output();

    @Override
    public Integer call() {
        EntityResource<?> resource = EntityName.find(datamart.cluster, target);
        HeldPlan plan = heldPlan(resource);
        PlanReport report = PlanReport.of(resource.id(), plan);
        Terminal terminal = datamart.terminal;
        output.print(terminal, report, report::print);
        if (expected != null && !expected.equals(plan.id())) {
            throw new CommandException(
                    "the held plan is " + plan.id() + ", not " + expected + "; nothing was approved");
        }
        if (expected == null && !yes) {
            if (!terminal.interactive()) {
                throw new CommandException("nothing was approved; there is no terminal on which to ask, so give --plan "
                        + plan.id() + " or --yes");
            }
            if (!terminal.confirms("Approve plan " + plan.id() + "?")) {
                throw new CommandException("nothing was approved");
            }
        }
        ObjectNode patch = ResourceJson.MAPPER.createObjectNode();
        // The uid keeps the approval from reaching a resource that was made anew under this name.
        patch.putObject("metadata")
                .put("uid", resource.getMetadata().getUid())
                .putObject("annotations")
                .put(Annotations.APPROVE, plan.id());
        datamart.cluster.client().resource(resource).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
        if (!output.isJson()) {
            terminal.out().println("\nApproved plan " + plan.id() + ". The operator runs it now.");
        }
        return Exit.SUCCESS;
    }

    /** A status also shows the plans that are only reported, which no approval releases. */
    private static HeldPlan heldPlan(EntityResource<?> resource) {
        EntityStatus status = resource.status();
        if (!status.observedGeneration().equals(resource.getMetadata().getGeneration())) {
            throw new CommandException("the operator has not looked at the latest spec of " + resource.id()
                    + " yet; try again in a moment");
        }
        Optional<StatusCondition> ready = status.condition(StatusCondition.READY);
        if (status.plan() == null
                || status.reason()
                        .filter(Set.of(Reason.AWAITING_APPROVAL, Reason.DELETION_BLOCKED)::contains)
                        .isEmpty()) {
            throw new CommandException(resource.id() + " has no plan that awaits approval"
                    + ready.map(condition -> "; it is " + condition.reason() + ": " + condition.message())
                            .orElse(""));
        }
        return status.plan();
    }
}
