# Health checks for Argo CD, as a patch:
#   kubectl --namespace argocd patch configmap argocd-cm --type merge --patch-file config/argocd/argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.schema.datamart.dev_Datasource: &health |
    local status = obj.status or {}
    local conditions = status.conditions or {}
    local byType = {}
    for i = 1, #conditions do
      byType[conditions[i].type] = conditions[i]
    end
    local function holds(name)
      return byType[name] ~= nil and byType[name].status == "True"
    end

    local ready = byType.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see this spec"}
    end

    -- Neither ready, stalled nor retrying: it is paused, or a plan waits for approval.
    local health = "Suspended"
    if holds("Stalled") then
      health = "Degraded"
    elseif holds("Reconciling") then
      health = "Progressing"
    elseif holds("Ready") then
      health = "Healthy"
    end
    return {status = health, message = ready.reason .. ": " .. (ready.message or "")}
  resource.customizations.health.schema.datamart.dev_LogicalTable: *health
  resource.customizations.health.schema.datamart.dev_SnapshotTable: *health
  resource.customizations.health.schema.datamart.dev_ProxyTable: *health
  resource.customizations.health.schema.datamart.dev_MaterializedView: *health
  resource.customizations.health.schema.datamart.dev_WriteOperation: |
    local status = obj.status or {}
    if status.phase == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see this spec"}
    end
    -- An open one waits for its writer's decision.
    local health = {Open = "Suspended", Committed = "Healthy", Aborted = "Degraded", Failed = "Degraded"}
    return {status = health[status.phase] or "Progressing", message = status.phase .. ": " .. (status.message or "")}
