---
awx_organization: Default
awx_project: Nexus
awx_scm_url: ""
awx_scm_branch: ""
awx_scm_credential: ""
awx_credentials: []
awx_execution_environment: ""
awx_job_slices: 0
awx_prefix: "Nexus: "
