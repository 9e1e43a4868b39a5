---
argument_specs:
  main:
    short_description: Give AWX the job templates of Nexus
    description: Needs the collection awx.awx, and its CONTROLLER_ variables in the environment.
    options:
      awx_inventory:
        description: The AWX inventory that holds the fleet.
        type: str
        required: true
      awx_credentials:
        description: The credentials for each job, such as the machine credential. If empty, they stay as they are.
        type: list
        elements: str
        default: []
      awx_organization:
        description: The organization that owns it all.
        type: str
        default: Default
      awx_project:
        description: The AWX project that holds this repository.
        type: str
        default: Nexus
      awx_scm_url:
        description: The git address of this repository. If empty, the project must exist.
        type: str
        default: ""
      awx_scm_branch:
        description: The project's branch, tag or commit.
        type: str
        default: ""
      awx_scm_credential:
        description: The credential for that git address.
        type: str
        default: ""
      awx_execution_environment:
        description: The execution environment of the jobs. If empty, AWX's default.
        type: str
        default: ""
      awx_job_slices:
        description: The slices of each template that sweeps the whole fleet. With 0, they stay as they are.
        type: int
        default: 0
      awx_prefix:
        description: What each template's name starts with.
        type: str
        default: "Nexus: "
