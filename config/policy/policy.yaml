# Generated from helm/templates/policy.yaml by `mvn -Pfast test -Dtest=ChartTest -Dgenerate`.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: datamart-rights
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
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
        [
          string(variables.spec.?credentials.?secretName.orValue('')),
          string(variables.spec.?credentials.?commandSecretName.orValue('')),
          string(variables.spec.?tls.?caSecretName.orValue('')),
          string(variables.spec.?tls.?clientSecretName.orValue('')),
          string(variables.oldSpec.?credentials.?secretName.orValue('')),
          string(variables.oldSpec.?credentials.?commandSecretName.orValue('')),
          string(variables.oldSpec.?tls.?caSecretName.orValue('')),
          string(variables.oldSpec.?tls.?clientSecretName.orValue(''))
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
        size(variables.named) <= 24 ? variables.named :
        [['write', 'logicaltables'], ['write', 'snapshottables'], ['erase', 'logicaltables'], ['erase', 'snapshottables']]
          .filter(right, variables.named.exists(need, [string(need.verb), string(need.resource)] == right))
          .map(right, {'verb': right[0], 'resource': right[1], 'name': '', 'why': 'for a commit to more than 24 tables'})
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
    - expression: size(variables.needs) <= 0 || dyn(variables.checks[0]).check(variables.needs[0].verb).allowed()
      messageExpression: string(variables.refusals[0])
      reason: Forbidden
    - expression: size(variables.needs) <= 1 || dyn(variables.checks[1]).check(variables.needs[1].verb).allowed()
      messageExpression: string(variables.refusals[1])
      reason: Forbidden
    - expression: size(variables.needs) <= 2 || dyn(variables.checks[2]).check(variables.needs[2].verb).allowed()
      messageExpression: string(variables.refusals[2])
      reason: Forbidden
    - expression: size(variables.needs) <= 3 || dyn(variables.checks[3]).check(variables.needs[3].verb).allowed()
      messageExpression: string(variables.refusals[3])
      reason: Forbidden
    - expression: size(variables.needs) <= 4 || dyn(variables.checks[4]).check(variables.needs[4].verb).allowed()
      messageExpression: string(variables.refusals[4])
      reason: Forbidden
    - expression: size(variables.needs) <= 5 || dyn(variables.checks[5]).check(variables.needs[5].verb).allowed()
      messageExpression: string(variables.refusals[5])
      reason: Forbidden
    - expression: size(variables.needs) <= 6 || dyn(variables.checks[6]).check(variables.needs[6].verb).allowed()
      messageExpression: string(variables.refusals[6])
      reason: Forbidden
    - expression: size(variables.needs) <= 7 || dyn(variables.checks[7]).check(variables.needs[7].verb).allowed()
      messageExpression: string(variables.refusals[7])
      reason: Forbidden
    - expression: size(variables.needs) <= 8 || dyn(variables.checks[8]).check(variables.needs[8].verb).allowed()
      messageExpression: string(variables.refusals[8])
      reason: Forbidden
    - expression: size(variables.needs) <= 9 || dyn(variables.checks[9]).check(variables.needs[9].verb).allowed()
      messageExpression: string(variables.refusals[9])
      reason: Forbidden
    - expression: size(variables.needs) <= 10 || dyn(variables.checks[10]).check(variables.needs[10].verb).allowed()
      messageExpression: string(variables.refusals[10])
      reason: Forbidden
    - expression: size(variables.needs) <= 11 || dyn(variables.checks[11]).check(variables.needs[11].verb).allowed()
      messageExpression: string(variables.refusals[11])
      reason: Forbidden
    - expression: size(variables.needs) <= 12 || dyn(variables.checks[12]).check(variables.needs[12].verb).allowed()
      messageExpression: string(variables.refusals[12])
      reason: Forbidden
    - expression: size(variables.needs) <= 13 || dyn(variables.checks[13]).check(variables.needs[13].verb).allowed()
      messageExpression: string(variables.refusals[13])
      reason: Forbidden
    - expression: size(variables.needs) <= 14 || dyn(variables.checks[14]).check(variables.needs[14].verb).allowed()
      messageExpression: string(variables.refusals[14])
      reason: Forbidden
    - expression: size(variables.needs) <= 15 || dyn(variables.checks[15]).check(variables.needs[15].verb).allowed()
      messageExpression: string(variables.refusals[15])
      reason: Forbidden
    - expression: size(variables.needs) <= 16 || dyn(variables.checks[16]).check(variables.needs[16].verb).allowed()
      messageExpression: string(variables.refusals[16])
      reason: Forbidden
    - expression: size(variables.needs) <= 17 || dyn(variables.checks[17]).check(variables.needs[17].verb).allowed()
      messageExpression: string(variables.refusals[17])
      reason: Forbidden
    - expression: size(variables.needs) <= 18 || dyn(variables.checks[18]).check(variables.needs[18].verb).allowed()
      messageExpression: string(variables.refusals[18])
      reason: Forbidden
    - expression: size(variables.needs) <= 19 || dyn(variables.checks[19]).check(variables.needs[19].verb).allowed()
      messageExpression: string(variables.refusals[19])
      reason: Forbidden
    - expression: size(variables.needs) <= 20 || dyn(variables.checks[20]).check(variables.needs[20].verb).allowed()
      messageExpression: string(variables.refusals[20])
      reason: Forbidden
    - expression: size(variables.needs) <= 21 || dyn(variables.checks[21]).check(variables.needs[21].verb).allowed()
      messageExpression: string(variables.refusals[21])
      reason: Forbidden
    - expression: size(variables.needs) <= 22 || dyn(variables.checks[22]).check(variables.needs[22].verb).allowed()
      messageExpression: string(variables.refusals[22])
      reason: Forbidden
    - expression: size(variables.needs) <= 23 || dyn(variables.checks[23]).check(variables.needs[23].verb).allowed()
      messageExpression: string(variables.refusals[23])
      reason: Forbidden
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
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  policyName: datamart-rights
  validationActions: [Deny]
