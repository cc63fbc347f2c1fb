# What the contract cannot say. The names kept from the TypeScript server are in kept.tsv.

# Words that the naming rule replaces, in this order: to shorten a name, or to keep it after ScalePad renamed its route.
abbreviations:
  - [tasks, action_items]
  - [assets_hardware, hardware]
  - [assets_software, software]
  - [assets_saas, saas_assets]
  - [assets_types, hardware_types]
  - [assets_contacts, contacts]
  - [clients_apps, saas_apps]
  - [scheduled_reports_custom, custom_reports]
  - [scheduled_reports_lifecycle, lifecycle_reports]
  - [shares_general_link, share_link]
  - [inbox_notifications, notifications]
  - [assessments_questions, assessment_question]
  - [deliverables_schedules, deliverable_schedules]
  - [template_variables, variables]
  - [email_template, email]
  - [attendees_users, attendees]
  - [next_occurrence, next]
  - [frameworks_objectives, objectives]
  - [objectives_sub_objectives, sub_objectives]
  - [raci_responsibilities, raci]
  - [bulk_update_update, bulk_update]
  - [product_cloud_product_lookup_get, product_cloud_lookup]
  - [mappings_bulk_delete_attach, unmap]
  - [mappings_attach, map]
  - [recipients_detach, recipient_detach]
  - [recipients_create, recipient_create]

# A route that ends in one of these words names its own action.
verbs: [add, archive, assign, attach, cancel, delete, detach, duplicate, filter, generate, link, lookup, pause, preview,
  read, read_all, reassign, regenerate, regenerate_link, regenerate_password, remove, resolve, restore, resume,
  retire, revoke, search, send, send_now, send_test, suggest, unassign, update, complete_upload]

# Names for the operations that the rule leaves too long, ambiguous or misleading.
names:
  POST /app/v1/account-team/member/role/create: scalepad_lm_account_team_roles_create
  POST /app/v1/account-team/member/role/remove: scalepad_lm_account_team_roles_delete
  PUT /app/v1/account-team/member/role/rename: scalepad_lm_account_team_roles_rename
  PATCH /app/v1/clients/tags: scalepad_lm_clients_tags_bulk_update
  POST /cs/v1/agreements/{agreement_id}/budget: scalepad_lm_agreements_budget_update
  GET /controlmap/v1/clients/{client_id}/objectives/{objective_id}: scalepad_cm_objectives_get_by_id
  PATCH /controlmap/v1/clients/{client_id}/objectives/{objective_id}: scalepad_cm_objectives_update_by_id
  POST /quoter/v1/files/images: scalepad_quoter_images_upload
  POST /quoter/v1/product-cloud/pna: scalepad_quoter_product_cloud_prices_get
  POST /app/v1/account/logo: scalepad_lm_account_logo_upload
  POST /cs/v1/agreements/{agreement_id}/assets/delete: scalepad_lm_agreements_assets_detach
  DELETE /cs/v1/assessments/{assessment_id}/questions/{assessment_evaluation_question_id}/answer: scalepad_lm_assessment_question_answer_clear
  DELETE /cs/v1/agreements/{agreement_id}/overrides: scalepad_lm_agreements_overrides_delete_all
  POST /cs/v1/agreements/delete: scalepad_lm_agreements_bulk_delete
  PATCH /app/v1/clients: scalepad_lm_clients_bulk_update
  PATCH /app/v1/contacts: scalepad_lm_contacts_bulk_update
  POST /app/v1/account-team/member/role/primary/update: scalepad_lm_account_team_primary_role_update
  POST /cs/v1/assessments/{assessment_id}/questions/initiative-link: scalepad_lm_assessment_questions_initiative_link
  GET /cs/v1/assessment-templates/{assessment_template_id}/questions/{assessment_template_question_id}/responses: scalepad_lm_assessment_templates_responses_list
  PUT /cs/v1/assessments/templates/questions/{assessment_template_question_id}/tags: scalepad_lm_assessment_templates_tags_update
  GET /app/v1/assets/hardware/lifecycle-report/availability: scalepad_lm_hardware_report_availability_get
  POST /cs/v1/assets/software/category-lifecycle-report/pdf: scalepad_lm_software_category_report_pdf_get
  GET /cs/v1/clients/{client-id}/deliverables/catalog/components/service-delivery/board-options: scalepad_lm_deliverables_board_options_get
  GET /cs/v1/deliverables/{deliverable_id}/components/{component_id}/it-glue/flexible-assets: scalepad_lm_deliverables_it_glue_assets_list
  POST /cs/v1/deliverables/templates/{template_id}/schedules: scalepad_lm_deliverable_schedules_create
  POST /cs/v1/deliverables/{deliverable-id}/sections/{section-id}/executive-summary/suggest: scalepad_lm_deliverables_summary_suggest
  GET /cs/v1/meeting-policies/compliance/summary: scalepad_lm_meeting_policies_compliance_get
  POST /cs/v2/deliverables/{deliverable-id}/shares/general-link/regenerate-link: scalepad_lm_deliverables_share_link_new_url
  POST /cs/v2/deliverables/{deliverable-id}/shares/general-link/regenerate-password: scalepad_lm_deliverables_share_link_new_password

# Sentences of the contract's notes that are left out, because the server does these things for the caller.
handled_notes:
  - double quotes
  - Personal fields can be filtered only in the body
  - Send fetch_items true
  - wait 1.5 seconds
  - Accept a single such object
  - Documented as an array of objects

# The flat list must stay within 275,000 bytes, so remarks that stand in it many times are shortened there.
# scalepad_describe shows them whole.
shorter_remarks:
  - ["eq,in,null; repeatable, any may match; null:true finds clients without an access group", "or null:true"]
  - ["eq,in,null; repeatable, any may match; null:true finds clients without a segment", "or null:true"]
  - ["eq,in,null; repeatable, any may match; null:true finds clients without a vertical", "or null:true"]
  - ["gt,gte,lt,lte; date-time", "gt,gte,lt,lte date"]
  - [comma-separated names of the fields wanted, ""]
  - ["response fields to keep, separated by commas", ""]
  - ["the client's unique name, used without an id", ""]
  - [give id or name; id comes first, or name]
  - [give id or email, ""]
  - [field name to value; the fields allowed are not known, field to value]
  - ["Core catalog product UUID, for templates; set an initiative's products through its items", "Core product, for templates"]
  - ["a field, with - in front for descending", "[-]field"]
  - [objective codes within that program, ""]
  - [next_cursor of the page before, ""]

# Other spellings of enum values that the TypeScript server's users send, or that Quoter's catalogue uses.
synonyms:
  annually: annual
  semiannually: semi_annual
  yearly: annual

# Untyped fields are listed as strings, except these.
untyped_objects: [crosswalk, payload, rules, sub_objectives]

# The bounds of number fields, by name, that the contract leaves unsaid.
ranges:
  quarter: [1, 4]

# What lists leave out unless a filter or argument is given. Their results say so.
leaves_out:
  - unless: is_archived
    says: "Archived records. The filter is_archived: true lists only those."
    tools: [scalepad_lm_assessment_templates_list, scalepad_lm_goals_list, scalepad_lm_goals_outcomes_list,
      scalepad_lm_initiatives_list, scalepad_lm_initiatives_list_v2]
  - unless: is_hidden
    says: "Hidden contacts. The filter is_hidden: true lists only those."
    tools: [scalepad_lm_client_contacts_lookup, scalepad_lm_contacts_list]
  - unless: is_hidden_filters
    says: "Hidden agreements. is_hidden_filters: [true, false] adds them."
    tools: [scalepad_lm_agreements_export_csv, scalepad_lm_agreements_export_pdf, scalepad_lm_agreements_export_xlsx]
  - unless: visibility
    says: "Any of ScalePad's own that the account hides. visibility: all adds them."
    tools: [scalepad_lm_assessment_templates_list, scalepad_lm_deliverable_templates_list, scalepad_lm_goal_templates_list,
      scalepad_lm_goals_outcomes_list, scalepad_lm_initiative_templates_list, scalepad_lm_roadmap_templates_list, scalepad_lm_task_templates_list]
  - unless: include_completed
    says: "Completed tasks. include_completed: true adds them."
    tools: [scalepad_lm_calendar_events_list]

# For one tool: its summary, a note for its description, remarks on its records' fields, default
# arguments, and the old arguments that are renamed, rerouted to another tool or retired.
tools:
  scalepad_core_saas_assets_list:
    remarks: {pool.capacity: "huge for a free or unlimited licence, which only scalepad_lm_saas_assets_list tells apart"}
  scalepad_cm_health_list:
    defaults: {fields: "compliance_score,risk_score,frameworks,work_progress"} # without it the rows may hold no health
  scalepad_lm_hardware_list:
    note: Laptops and desktops share a type. A row's id may not be Core's, which hardware keys take.
    remarks:
      id: "not known to be Core's id: join on client and serial_number, and name a device by unique_key or Core's id"
      latest_initiative.count: "may count declined and completed initiatives; scalepad_lm_initiatives_assets_list gives a live one's devices"
      latest_initiative.status: "of the latest alone: an older initiative may still be live"
  scalepad_cm_evidence_search:
    defaults: {fetch_items: true} # without it ScalePad may send a summary and no rows
  scalepad_lm_action_items_create:
    renamed: {description: [title, description_json], assigned_user_keys: [assigned_user_ids]}
    defaults: {assigned_user_ids: []} # ScalePad requires the list, and sets no least length
  scalepad_lm_client_contacts_lookup:
    renamed: {client_id: [filter_client_id]}
    remarks: &posture {posture.is_mfa_enabled: "so false for a contact with no linked account; scalepad_core_saas_users_list has the accounts"}
  scalepad_lm_contacts_list:
    remarks: *posture
  scalepad_lm_client_members_lookup:
    retired: {client_id: "ScalePad's member lookup now covers the whole account"}
  scalepad_lm_goals_update:
    renamed: {description: [description_json]}
  scalepad_lm_hardware_replacement_settings_get:
    note: For one client's settings use scalepad_lm_clients_types_list.
    rerouted: {client_id: scalepad_lm_clients_types_list}
  scalepad_lm_initiatives_update:
    renamed: {executive_summary: [executive_summary_json]}
  scalepad_lm_meetings_create:
    note: type is a meeting type's id, from scalepad_lm_meeting_types_list.
  scalepad_lm_meetings_update:
    note: type is a meeting type's id, from scalepad_lm_meeting_types_list.
  scalepad_quoter_quotes_create_section_line_item:
    note: In scalepad_write, a line's item (a catalog name or code) does that.
  scalepad_quoter_auth_authorize:
    token: ensure
    summary: Signs in to standalone Quoter with the bound credentials, and says until when.
    note: Takes and returns no secret. Quoter's tools sign in by themselves.
    retired:
      client_id: &bound the server signs in with its bound Quoter credentials
      secret: *bound
      client_secret: *bound
  scalepad_quoter_auth_refresh:
    token: renew
    summary: Signs in to standalone Quoter again, replacing the cached token.
    note: Takes and returns no secret. Quoter's tools sign in by themselves.
    retired: {refresh_token: *bound}
