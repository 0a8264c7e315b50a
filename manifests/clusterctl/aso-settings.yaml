# The settings of the bundled ASO, under CAPZ's variable names.
apiVersion: v1
kind: Secret
metadata:
  name: aso-controller-settings
stringData:
  # ASO's pod does not start without these keys. They stay empty because each cluster brings its
  # own credential.
  AZURE_SUBSCRIPTION_ID: ""
  AZURE_TENANT_ID: ""
  AZURE_CLIENT_ID: ""
  AZURE_SYNC_PERIOD: ${AZURE_SYNC_PERIOD:=""}
  AZURE_AUTHORITY_HOST: ${AZURE_AUTHORITY_HOST:=""}
  AZURE_RESOURCE_MANAGER_AUDIENCE: ${AZURE_RESOURCE_MANAGER_AUDIENCE:=""}
  AZURE_RESOURCE_MANAGER_ENDPOINT: ${AZURE_RESOURCE_MANAGER_ENDPOINT:=""}
