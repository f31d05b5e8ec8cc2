# Generated from dev.datamart.api by `mvn test -Dtest=GeneratedFilesTest,CommandsPageTest -Dgenerate`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - datasources.schema.datamart.dev-v1.yml
  - writeoperations.schema.datamart.dev-v1.yml
  - logicaltables.schema.datamart.dev-v1.yml
  - snapshottables.schema.datamart.dev-v1.yml
  - proxytables.schema.datamart.dev-v1.yml
  - materializedviews.schema.datamart.dev-v1.yml
  - ../config/policy
