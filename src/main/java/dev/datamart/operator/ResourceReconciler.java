package dev.datamart.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.util.function.Consumer;

/**
 * Hands each event of one kind to its flow, which works in pools of its own and writes status itself. Patching status
 * through the SDK would make it swallow a spec edit that races the patch.
 */
record ResourceReconciler<R extends HasMetadata>(Consumer<R> seen, Consumer<R> gone) implements Reconciler<R> {
    @Override
    public UpdateControl<R> reconcile(R resource, Context<R> context) {
        (context.isPrimaryResourceDeleted() ? gone : seen).accept(resource);
        return UpdateControl.noUpdate();
    }
}
