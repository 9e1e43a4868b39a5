---
- name: Add this repository as a project
  awx.awx.project:
    name: "{{ awx_project }}"
    organization: "{{ awx_organization }}"
    scm_type: git
    scm_url: "{{ awx_scm_url }}"
    scm_branch: "{{ awx_scm_branch or omit }}"
    credential: "{{ awx_scm_credential or omit }}"
    wait: true
  when: awx_scm_url | length > 0

# AWX refuses a template whose playbook its copy of the project lacks.
- name: Bring the project up to date
  awx.awx.project_update:
    name: "{{ awx_project }}"
    organization: "{{ awx_organization }}"
  vars:
    awx_in_git:
      name: "{{ awx_project }}"
      organization__name: "{{ awx_organization }}"
      scm_type: git
  when: query('awx.awx.controller_api', 'projects', query_params=awx_in_git) | length > 0

# The modules look these up by name alone, which several organizations may share.
- name: Find the organization's own inventory and credentials
  ansible.builtin.set_fact:
    awx_found: "{{ query('awx.awx.controller_api', item[0], query_params=awx_own, return_ids=true) | first | default(item[1]) }}"
  vars:
    awx_own:
      name: "{{ item[1] }}"
      organization__name: "{{ awx_organization }}"
  loop: "{{ [['inventories', awx_inventory]] + ['credentials'] | product(awx_credentials) | map('list') | list }}"
  register: awx_lookups

- name: Add the job templates
  awx.awx.job_template:
    name: "{{ awx_prefix }}{{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ awx_organization }}"
    project: "{{ awx_project }}"
    playbook: "{{ item.playbook }}"
    inventory: "{{ awx_ids[0] }}"
    credentials: "{{ awx_ids[1:] or omit }}"
    execution_environment: "{{ awx_execution_environment or omit }}"
    diff_mode: "{{ item.diff_mode | default(false) }}"
    forks: 16
    job_slice_count: "{{ awx_job_slices if item.slices | default(false) and awx_job_slices | int > 0 else omit }}"
    allow_simultaneous: true
    ask_limit_on_launch: true
    ask_job_type_on_launch: true
    survey_enabled: true
    survey_spec:
      name: "{{ item.name }}"
      description: "{{ item.description }}"
      spec: "{{ item.survey }}"
  vars:
    awx_ids: "{{ awx_lookups.results | map(attribute='ansible_facts.awx_found') | map('string') | list }}"
  loop: "{{ awx_templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Add the workflow
  awx.awx.workflow_job_template:
    name: "{{ awx_prefix }}{{ awx_workflow.name }}"
    description: "{{ awx_workflow.description }}"
    organization: "{{ awx_organization }}"
    ask_limit_on_launch: true

- name: Add the workflow's steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: "{{ awx_prefix }}{{ awx_workflow.name }}"
    organization: "{{ awx_organization }}"
    identifier: "{{ item.identifier }}"
    unified_job_template: "{{ awx_prefix ~ item.template if 'template' in item else omit }}"
    lookup_organization: "{{ awx_organization if 'template' in item else omit }}"
    job_type: "{{ item.job_type | default(omit) }}"
    approval_node: "{{ item.approval | default(omit) }}"
  loop: "{{ awx_workflow.steps }}"
  loop_control:
    label: "{{ item.identifier }}"

# Apart, since with `approval_node` the module would give the links to the approval's template too.
- name: Link the steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: "{{ awx_prefix }}{{ awx_workflow.name }}"
    organization: "{{ awx_organization }}"
    identifier: "{{ item.identifier }}"
    always_nodes: "{{ item.always | default([]) }}"
    success_nodes: "{{ item.on_success | default([]) }}"
  loop: "{{ awx_workflow.steps }}"
  loop_control:
    label: "{{ item.identifier }}"
