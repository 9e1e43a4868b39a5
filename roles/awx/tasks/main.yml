---
- name: Add this repository as a project
  awx.awx.project:
    name: "{{ awx_project }}"
    organization: "{{ awx_organization }}"
    scm_type: git
    scm_url: "{{ awx_scm_url }}"
    scm_branch: "{{ awx_scm_branch }}"
    credential: "{{ awx_scm_credential or omit }}"
    wait: true
  when: awx_scm_url | length > 0

- name: Add the job templates
  awx.awx.job_template:
    name: "{{ awx_prefix }}{{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ awx_organization }}"
    project: "{{ awx_project }}"
    playbook: "{{ item.playbook }}"
    inventory: "{{ awx_inventory }}"
    credentials: "{{ awx_credentials }}"
    execution_environment: "{{ awx_execution_environment or omit }}"
    extra_vars: "{{ awx_extra_vars }}"
    diff_mode: "{{ item.diff_mode | default(false) }}"
    forks: 16
    allow_simultaneous: true
    ask_limit_on_launch: true
    ask_job_type_on_launch: true
    survey_enabled: true
    survey_spec:
      name: "{{ item.name }}"
      description: "{{ item.description }}"
      spec: "{{ item.survey }}"
  loop: "{{ awx_templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Add the workflow
  awx.awx.workflow_job_template:
    name: "{{ awx_prefix }}{{ awx_workflow.name }}"
    description: "{{ awx_workflow.description }}"
    organization: "{{ awx_organization }}"
    ask_limit_on_launch: true

# From the last step to the first, since a step names the one that follows it.
- name: Add the workflow's steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: "{{ awx_prefix }}{{ awx_workflow.name }}"
    organization: "{{ awx_organization }}"
    identifier: "{{ item.identifier }}"
    unified_job_template: "{{ awx_prefix ~ item.template if 'template' in item else omit }}"
    lookup_organization: "{{ awx_organization if 'template' in item else omit }}"
    job_type: "{{ item.job_type | default(omit) }}"
    approval_node: "{{ item.approval | default(omit) }}"
    always_nodes: "{{ item.always | default([]) }}"
    success_nodes: "{{ item.on_success | default([]) }}"
  loop: "{{ awx_workflow.steps | reverse | list }}"
  loop_control:
    label: "{{ item.identifier }}"
