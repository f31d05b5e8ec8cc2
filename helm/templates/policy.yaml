{{- /*
The operator works with the owner's login, so the API server checks what the author of a resource may do. docs/reference/security.md
has the rules. They belong to the API, so they come and stay with the CRDs. After a change, write config/policy again:
  mvn -Pfast test -Dtest=ChartTest -Dgenerate
*/}}
{{- if .Values.crds.install }}
{{- /* Every field of a Datasource that names a Secret. */}}
{{- $secretFields := list "credentials.secretName" "credentials.commandSecretName" "tls.caSecretName" "tls.clientSecretName" }}
{{- /* The API server's budget pays for two questions to the authorizer in an expression, and for 28 in a policy. */}}
{{- $maxChecks := 24 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: datamart-rights
  annotations:
    {{- include "datamart.keep" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [schema.datamart.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [datasources, logicaltables, snapshottables, proxytables, materializedviews, writeoperations]
  # Who may write the status, as the operator and the garbage collector may, is free to change the finalizers of any resource.
  matchConditions:
    - name: not-housekeeping
      expression: >-
        oldObject == null || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations
        || !authorizer.requestResource.subresource('status').check('patch').allowed()
  variables:
    - {name: resource, expression: request.resource.resource}
    - {name: created, expression: oldObject == null}
    - {name: spec, expression: dyn(object).spec}
    - {name: oldSpec, expression: "variables.created ? dyn({}) : dyn(oldObject).spec"}
    - {name: edited, expression: variables.created || variables.spec != variables.oldSpec}

    # Each of the next variables lists rights that the request needs. An empty name stands for all of the namespace.

    # Tables that were retained, and references to a resource that is missing, go to whoever creates the name.
    - name: forName
      expression: >-
        !variables.created || variables.resource == 'writeoperations' ? [] :
        [{'verb': 'patch', 'resource': string(variables.resource), 'name': string(object.metadata.name),
          'why': 'to create it, since it gets all that belongs to its name'}]

    # The former Secrets count too, or a Datasource's rows could be turned to another server with another login.
    - name: forSecrets
      expression: >-
        variables.resource != 'datasources' || !variables.edited ? [] :
        [{{ range $i, $spec := list "spec" "oldSpec" }}{{ range $j, $field := $secretFields }}{{ if or $i $j }},{{ end }}
          string(variables.{{ $spec }}.?{{ replace "." ".?" $field }}.orValue(''))
        {{- end }}{{ end }}
        ].filter(name, name != '').map(name,
          {'verb': 'get', 'resource': 'secrets', 'name': name, 'why': 'to create or change a Datasource that names this Secret'})

    # A Datasource without a Secret has the operator's own identity, and chooses the server that sees its token.
    - name: forIdentity
      expression: >-
        variables.resource != 'datasources' || !variables.edited
        || (has(variables.spec.credentials) && (variables.created || has(variables.oldSpec.credentials))) ? [] :
        [{'verb': 'use-identity', 'resource': 'datasources', 'name': string(object.metadata.name),
          'why': 'to create or change a Datasource without credentials'}]

    - name: forWrite
      expression: >-
        variables.resource != 'writeoperations' ? [] :
        variables.spec.?tables.orValue(has(variables.spec.table) ? [variables.spec.table] : []).map(table,
          {'verb': table.?mode.orValue(variables.spec.?mode.orValue('')) == 'Erase' ? 'erase' : 'write',
           'resource': string(table.kind).lowerAscii() + 's', 'name': string(table.name),
           'why': 'to create or change this WriteOperation'})

    # The operator holds a view's query to spec.sources. Without that list, it can read any table of its schema.
    - name: forView
      expression: >-
        variables.resource != 'materializedviews' || !variables.edited ? [] :
        has(variables.spec.sources)
          ? variables.spec.sources.map(source,
              {'verb': 'read', 'resource': string(source.kind).lowerAscii() + 's', 'name': string(source.name),
               'why': 'for a view that has it in spec.sources'})
          : ['logicaltables', 'snapshottables', 'materializedviews'].map(resource,
              {'verb': 'read', 'resource': resource, 'name': '', 'why': 'for a view that does not list its spec.sources'})

    - name: forCopy
      expression: >-
        !has(variables.spec.copyFrom) || variables.spec.?copyFrom == variables.oldSpec.?copyFrom ? [] :
        [{'verb': 'read', 'resource': string(variables.spec.copyFrom.kind).lowerAscii() + 's',
          'name': string(variables.spec.copyFrom.name), 'why': 'for spec.copyFrom'}]

    # A claim reaches any table that a Datasource's login does, and one that stands reaches each datasource that is added.
    - name: spreads
      expression: >-
        variables.spec.?datasources.orValue([]).exists(name, !(name in variables.oldSpec.?datasources.orValue([])))
        || variables.spec.?retention.orValue([]).exists(rule, has(rule.coolAfter) &&
             !variables.oldSpec.?retention.orValue([]).exists(old,
               has(old.coolAfter) && old.datasource == rule.datasource && old.?coolTo == rule.?coolTo))
    - name: takeOver
      expression: object.metadata.?annotations[?'schema.datamart.dev/take-over'].orValue('')
    - name: forClaim
      expression: >-
        (variables.spec.?adopt.orValue(false) && (variables.spreads || !variables.oldSpec.?adopt.orValue(false))
          ? ['to set spec.adopt, or to add a datasource while it is set'] :
        variables.takeOver != '' && (variables.created || variables.spreads
            || variables.takeOver != oldObject.metadata.?annotations[?'schema.datamart.dev/take-over'].orValue(''))
          ? ['to set the annotation schema.datamart.dev/take-over, or to add a datasource while it is set'] : []
        ).map(why, {'verb': 'adopt', 'resource': 'datasources', 'name': '', 'why': why})

    - name: named
      expression: >-
        variables.forSecrets + variables.forIdentity + variables.forWrite + variables.forView + variables.forCopy
        + variables.forClaim + variables.forName
    # Only a WriteOperation can need more than there are checks.
    - name: needs
      expression: >-
        size(variables.named) <= {{ $maxChecks }} ? variables.named :
        [['write', 'logicaltables'], ['write', 'snapshottables'], ['erase', 'logicaltables'], ['erase', 'snapshottables']]
          .filter(right, variables.named.exists(need, [string(need.verb), string(need.resource)] == right))
          .map(right, {'verb': right[0], 'resource': right[1], 'name': '', 'why': 'for a commit to more than {{ $maxChecks }} tables'})
    - name: checks
      expression: >-
        variables.needs.map(need, authorizer.group(need.resource == 'secrets' ? '' : 'schema.datamart.dev')
          .resource(need.resource).namespace(request.namespace).name(need.name))
    - name: refusals
      expression: >-
        variables.needs.map(need, request.userInfo.username + ' needs the verb "' + need.verb + '" on '
          + (need.name == '' ? 'all ' + need.resource : need.resource + '/' + need.name)
          + ' in namespace ' + request.namespace + ' ' + need.why)
  validations:
    {{- range until $maxChecks }}
    - expression: size(variables.needs) <= {{ . }} || dyn(variables.checks[{{ . }}]).check(variables.needs[{{ . }}].verb).allowed()
      messageExpression: string(variables.refusals[{{ . }}])
      reason: Forbidden
    {{- end }}
    # A tool that keeps the cluster like Git would open it again whenever it had gone, and undo its commit.
    - expression: >-
        !variables.created || variables.resource != 'writeoperations'
        || !(dyn(request.options).?fieldManager.orValue('') in ['argocd-controller', 'kustomize-controller'])
      message: >-
        a WriteOperation does not belong in Git, since it would be made again and block its table each time.
        Remove it, and run datamart load from a Job
      reason: Forbidden
    # The log has the author and the comment as they are when the commit is asked for.
    - expression: >-
        !has(variables.spec.author) || variables.spec.author == request.userInfo.username
        || (variables.spec.?author == variables.oldSpec.?author && variables.spec.?comment == variables.oldSpec.?comment
            && (variables.spec.?state == variables.oldSpec.?state || variables.spec.?state.orValue('') == 'Abort'))
      messageExpression: >-
        'spec.author must be ' + request.userInfo.username + ', who makes this request, or be left out'
      reason: Forbidden
    - expression: variables.oldSpec.?state.orValue('') != 'Commit' || variables.spec.?author == variables.oldSpec.?author
      message: spec.author cannot change once the commit has been asked for
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: datamart-rights
  annotations:
    {{- include "datamart.keep" . | nindent 4 }}
spec:
  policyName: datamart-rights
  validationActions: {{ .Values.policy.enforce | ternary "[Deny]" "[Warn, Audit]" }}
{{- end }}
