# For Cluster API's Tiltfile. It can compile only Go, so there is no `image` here. Load one first:
#
#   docker build --tag capaso:dev . && kind load docker-image --name capi-test capaso:dev
name: capaso
config:
  label: capaso
  kustomize_folder: hack/tilt
  resource_deps: [capi_controller]
