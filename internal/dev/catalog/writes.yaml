# What a write reads first, keeps and is reversed by, where the contract's routes and field names do not show it.
# Tools are named without scalepad_. The keys of a record and of a source are those of catalog.Record and catalog.Source.

# Records, by the tool that reads one (or, failing that, lists them). A write belongs to the record whose route
# begins its own. `fields` maps a field's name to its path in the record, for every write of that record, where the
# two differ; "-" means that it cannot be read. `listed` maps such a path to the one in the list's rows.
# `within` names the record's inner objects in which a field is also looked for, and `key` is the id in the list's rows.
# `dependents` adds to the lists below the record's route and those that filter by its id; one without a tool is in the record.
# `loses` names what a record that is made again lacks, besides the fields that cannot be read or sent again, which are found
# by themselves. `kept` names such fields whose values come back through others.
records:
  lm_initiatives_get:
    all: {tool: lm_initiatives_list_v2, arguments: {include_internal: true, include_unscheduled: true}}
    currency: budget.currency.code_alpha
    fields:
      budget_line_items: budget.line_items
      recurring_line_items: budget.recurring_line_items
      executive_summary: "-"
    fresh:
      status: [New, Draft]
      priority: [None]
      fiscal_quarter: []
      budget.line_items: []
      budget.recurring_line_items: []
      executive_summary_json: []
      estimated_hours: []
      actual_hours: ["0"]
      assigned_contact_id: []
      is_internal: ["false"]
      target_start_date: []
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Initiative, entity_id: $id}}
      - {what: tags, at: initiative.tag_ids}
      - {what: opportunities, tool: lm_initiatives_opportunity_get, arguments: {initiative_id: $id}, at: opportunity}
    parts:
      - lm_initiatives_status_update
      - lm_initiatives_priority_update
      - lm_initiatives_assigned_user_update
      - lm_initiatives_update
      - lm_initiatives_schedule_update
      - lm_initiatives_budget_update
      - lm_initiatives_recurring_update
      - lm_initiatives_assets_attach
      - lm_initiatives_archive
    inner_ids: [item_id]
    kept: [items]
    loses: comments, attachments, tags and the budget roles of its devices
  lm_goals_get:
    fields: {target_period: period, outcome_ids: outcomes.#.outcome_id}
    fresh: {status: [OnTrack], description_json: [], assigned_contact_id: [], outcomes.#.outcome_id: []}
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Goal, entity_id: $id}}
    parts: [lm_goals_update, lm_goals_archive]
    loses: comments
  lm_meetings_get:
    fields:
      type: meeting_type.meeting_type_id
      user_attendee_keys: user_attendee_ids
      contact_attendee_keys: contact_attendees.#.id
      is_completed: is_complete
    fresh: {agenda_json: [], starts_at: [], external_attendees: [], recurrence: [], is_complete: ["false"]}
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Meeting, entity_id: $id}}
      - {what: contact attendees, at: meeting.contact_attendees}
      - {what: tickets, tool: lm_meetings_ticket_get, arguments: {meeting_id: $id}, at: state}
    in_series: [recurrence, series]
    parts: [lm_meetings_update, lm_meetings_completion_status_update]
    defaulted: [owned_by]
    loses: comments and attachments
  lm_action_items_get:
    key: engagement_action_id
    fields: {assigned_user_keys: assigned_user_ids}
    fresh: {description_json: [], due_at: [], is_completed: ["false"], is_pinned: ["false"]}
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Task, entity_id: $id}}
      - {what: initiatives, at: initiative_links}
      - {what: goals, at: goal_links}
      - {what: meetings, at: meeting_links}
      - {what: tickets, at: ticket_link_state}
    parts: [lm_action_items_completion_status_update, lm_action_items_pin_update]
    loses: comments
  lm_notes_get:
    fresh: {title: [], is_archived: ["false"], is_pinned: ["false"]}
    dependents: [{what: links, at: linked_item}]
    parts: [lm_notes_archive_status_update]
  lm_agreements_get:
    currency: billing_cost_currency_code
    fields: {title: name, billing_start_at: start_at, billing_is_auto_renew: is_auto_renew}
    fresh: {description: [], location: [], end_at: [], is_hidden: ["false"]}
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Agreement, entity_id: $id}}
      - {what: items, at: agreement.line_items}
      - {what: assets, at: agreement.assets}
    remade_if: {source: Manual}
    parts: [lm_agreements_hidden_status_update, lm_agreements_assets_attach]
    loses: items and comments
  lm_contracts_get:
    name: contract.title
    one: {at: contract}
    listed: {contract.title: title}
    currency: billing.billing_cost_currency_code
    within: [contract, billing]
    remade_if: {source: Manual}
    fresh: {contract.description: [], contract.location: [], billing.end_at: []}
    dependents:
      - {what: comments, tool: lm_comments_list, arguments: {entity_type: Agreement, entity_id: $id}}
      - {what: items, tool: lm_agreements_get, arguments: {agreement_id: $id}, at: agreement.line_items}
      - {what: assets, tool: lm_agreements_get, arguments: {agreement_id: $id}, at: agreement.assets}
    loses: devices, items and comments
  lm_assessments_get:
    fresh: {internal_comment: [], status: [InProgress]}
    dependents:
      - {what: answers, at: "assessment.category_list.#.question_list|@flatten|#(criteria_list.#(is_selected==true))#"}
      - {what: public comments, at: "assessment.category_list.#.question_list|@flatten|#(public_comment.comment_json!=~false)#"}
      - {what: internal comments, at: "assessment.category_list.#.question_list|@flatten|#(internal_comments.comment_json!=~false)#"}
  lm_comments_list:
    all: {tool: lm_comments_list, arguments: {entity_type: $entity_type, entity_id: $entity_id}}
  lm_client_groups_get:
    dependents: [{what: clients, at: client_group.clients}, {what: users, at: client_group.user_ids}]
  lm_deliverable_templates_get: {kept: [source_template]}
  lm_saved_views_list: {loses: scope}
  lm_agreement_templates_get: {fresh: {description: []}}
  lm_task_templates_get: {fresh: {description_json: []}}
  agreement_item:
    noun: agreement item
    one: {tool: lm_agreements_get, arguments: {agreement_id: $agreement_id}, at: agreement.line_items, key: agreement_item_id}
    name: name
    currency: currency_code
    fresh: {description: [], end_at: []}
    fields: {total_price_subunits: total_price, unit_price_subunits: unit_price}
  device:
    noun: device
    one: {tool: lm_hardware_overview_get, arguments: {hardware_key: {id: $id}}}
    rest: {tool: lm_hardware_list, arguments: {client_id: $client_id}, key: asset_reference_id}
    name: display_title
    fields:
      purchase_date: hardware_purchase_date
      warranty_expiry_date: warranty_expiration_date
      replacement_due_date: rest.replacement_due_date
      cost: "-"
  lm_clients_get:
    key: client.client_id
    listed: {display_name: client.display_name}
    fields: {tag_ids: tags.#.tag_id, segment_id: segment.segment_id}
  lm_meeting_policies_get:
    fields: {client_ids: clients.#.client_id, segment_ids: segments.#.segment_id, meeting_type_id: meeting_type.meeting_type_id}
  lm_meeting_templates_list:
    fields: {meeting_type_id: meeting_type.meeting_type_id}
    fresh: {agenda_json: []}
  lm_goal_templates_get:
    fields: {initiative_template_ids: initiative_templates.#.initiative_template_id, outcome_ids: outcomes.#.outcome_id}
    fresh: {description: [], outcomes.#.outcome_id: []}
  lm_initiative_templates_get:
    fresh: {executive_summary_json: [], business_value_json: [], tags.#.tag_id: []}
    fields: {tag_ids: tags.#.tag_id}
  lm_custom_reports_get:
    noun: custom report
    within: [configuration, email_template]
    fields: {reply_to_user_id: email_template.reply_to_user.user_id}
  lm_lifecycle_reports_email_get:
    fields: {reply_to_user_id: reply_to_user.user_id}
  lm_account_settings_get:
    within: [region]
  cm_risks_get:
    fields: {title: name, category: risk_category, owner_email: owner.email}
    parts: [cm_risks_update]
    loses: scores, treatment and documents
  cm_vendors_get: {key: code}
  cm_action_items_get:
    name: weakness_name
    dependents: [{what: requirements, at: requirements}]
    fields:
      efforts_in_hours: effort_in_hours
      planned_end_date: planned_completion_date
      responsible_person: responsible_person.email
    parts: [cm_action_items_update]
    loses: code and documents
  quote_line:
    noun: quote line
    one: {tool: quoter_quotes_get, arguments: {quote_id: $quote_id}, at: sections.#.line_items|@flatten, key: id}
    name: name
    fields:
      discount: '{"input_decimal":discount_input_decimal,"input_type":discount_input_type}'
      # A line shows its interval only by which of its totals it has.
      recurring_interval: '[{"is":!"monthly","if":totals.monthly},{"is":!"quarterly","if":totals.quarterly},{"is":!"semi_annual","if":totals.semi_annual},{"is":!"annual","if":totals.annual}]|#(if.subtotal_decimal!=~null).is'
      manufacturer: "-"
      supplier: "-"
  quote_section:
    noun: quote section
    one: {tool: quoter_quotes_get, arguments: {quote_id: $quote_id}, at: sections, key: id}
    name: name
    watch: [line_items.#.id]
    dependents: [{what: lines, at: "sections.#(id==$id).line_items"}]
  quoter_quotes_get:
    all: {tool: quoter_quotes_list, arguments: {filter: {include_drafts: true}}}
    currency: currency_iso
    fields: {owner: "-"}
    fresh: {draft: ["true"]}
    dependents: [{what: sections, at: sections}, {what: lines, at: sections.#.line_items|@flatten}]
  quoter_contacts_get: {name: billing_email}
  lm_contacts_get: {name: display_name}
  lm_hardware_custom_fields_list:
    fields: {options: "options.#(is_deleted==~false)#"}
    dependents: [{what: values on devices, tool: lm_hardware_list, at: "[@this]|#(custom_fields.#(hardware_custom_field_id==$id))#"}]
    loses: values on devices
  quoter_items_get:
    loses: options, tiers and groups
  quoter_item_options_get:
    loses: values

# Lists below a record that lose nothing when it is deleted, or that repeat its own fields or another list.
not_dependents: [lm_insights_assets_list, lm_initiatives_items_list, lm_agreement_items_list, lm_deliverables_list]

# The account's users. `key` is the id by which records name one, and `name` is the email.
users: {tool: lm_active_users_list, key: user_id, name: email}

# For the arguments of links that name a member by its id or otherwise: the read of one by its id. `name` is the other key.
aliases:
  hardware_keys: {tool: lm_hardware_overview_get, arguments: {hardware_key: {id: $id}}, name: unique_key}
  contact_keys: {tool: lm_contacts_get, arguments: {contact_id: $id}, name: contact.email_address}

# Lists in which an argument may name a record, in place of its id or email. The keys are those of catalog.Lookup.
# `for` gives the arguments by the start of their tools' names, as argument.member where the argument takes an object.
lookups:
  - noun: staff member
    tool: core_members_list
    name: name.full
    key: contact_info.email
    for:
      lm_: [assigned_user_ids.email, assigned_user_keys.email, user_attendee_keys.email, user_keys.email, owned_by.email]
      cm_: [owner_email, responsible_person]
  - noun: Quoter contact
    tool: quoter_contacts_list
    name: "[billing_first_name,billing_last_name]"
    key: billing_email
    client: client.name
    for: {quoter_quotes_: [contact.email]}
  - noun: quote template
    tool: quoter_quote_templates_list
    name: title
    key: id
    for: {quoter_quotes_: [template_id]}
  - noun: category
    tool: quoter_categories_list
    name: name
    key: id
    for: {quoter_quotes_: [category.id], quoter_items_: [category_id]}
  - noun: supplier
    tool: quoter_suppliers_list
    name: name
    key: id
    for: {quoter_quotes_: [supplier.id]}
  - noun: manufacturer
    tool: quoter_manufacturers_list
    name: name
    key: id
    for: {quoter_quotes_: [manufacturer.id]}
  - noun: catalogue item
    tool: quoter_items_list
    name: name
    code: code
    key: id
    for: {quoter_quotes_create_section_line_item: [item]}
    copies:
      name: name
      code: code
      sku: sku
      description: description
      category: category_id
      manufacturer: manufacturer_id
      supplier: supplier_id
      taxable: taxable
      recurring_interval: "[@this].#(recurring==true).recurring_interval"
      unit_price_decimal: price_decimal
      unit_cost_decimal: cost_decimal
    # A flat price, or one by tiers or by percentage, is not one for each unit, so such a line must be given its own.
    needs: {pricing_scheme: per_unit}
    shares: {unit_cost_decimal: {type: cost_type, of: unit_price_decimal}}
    per: {unit_price_decimal: recurring_interval, unit_cost_decimal: recurring_interval}

# Amounts, with the fields beside them that give them their meaning, in every update that has both. `type` can make one a percentage.
# A plan shows them together, and a change to one holds back a waiting update or an undo of the other.
# Lists and objects are shown and compared whole. An entry for a list's items makes a plan point out an amount that stays under a new meaning.
amounts:
  cost_decimal: {type: cost_type, with: [pricing_scheme, recurring, recurring_interval, lower_boundary]}
  price_decimal: {type: pricing_scheme, with: [recurring, recurring_interval, lower_boundary]}
  percentage_price_decimal: {with: [pricing_scheme, percentage_price_category_ids]}
  unit_price_decimal: {with: [recurring_interval]}
  unit_cost_decimal: {with: [recurring_interval]}
  input_decimal: {type: input_type}
  billing_cost_subunits: {with: [billing_cycle, billing_cost_currency_code, billing_cost_type, billing_number_of_seats, billing_per_seat_cost_subunits]}
  billing_per_seat_cost_subunits: {with: [billing_cycle, billing_cost_currency_code, billing_cost_type]}
  total_price_subunits: {with: [price_type, quantity, unit_price_subunits]}
  unit_price_subunits: {with: [price_type]}
  cost: {with: [currency]}
  cost_subunits: {with: [cost_type, frequency]}
  budget_line_items: {with: [budget_model]}
  recurring_line_items: {with: [budget_model, recurrence]}
# What a blank in one of those fields stands for.
unset: {cost_type: amount}

# Parents whose fields give meaning to the amounts of other records. The keys are those of catalog.Family.
# `set_by` names the parent's updates, and `writes` gives a catalog.Child for each write of a child.
families:
  - noun: quote
    qualifiers: [currency_iso, recurring_interval]
    set_by: [quoter_quotes_update]
    read: {tool: quoter_quotes_get, arguments: {quote_id: $id}}
    children: lines
    lists: [{tool: quoter_quotes_get, arguments: {quote_id: $id}, at: sections.#.line_items|@flatten, key: id}]
    amounts: [unit_price_decimal, unit_cost_decimal, discount_input_decimal]
    writes:
      quoter_line_items_create: {parent: quote_id}
      quoter_quotes_create_section_line_item: {parent: quote_id}
      quoter_quotes_update_line_item: {parent: quote_id}
      quoter_quotes_sections_line_items_delete: {parent: quote_id}
  - noun: item
    qualifiers: [pricing_scheme, recurring, recurring_interval]
    set_by: [quoter_items_update]
    read: {tool: quoter_items_get, arguments: {id: $id}}
    children: tiers and option values
    lists:
      - {tool: quoter_item_tiers_list, arguments: {filter: {item_id: $id}}, key: id}
      - {tool: quoter_item_option_values_list, arguments: {filter: {item_id: $id}}, key: id}
    amounts: [price_decimal, cost_decimal]
    writes:
      quoter_item_tiers_create: {parent: item_id}
      quoter_item_tiers_update: {parent: item_id, via: {tool: quoter_item_tiers_get, arguments: {id: $id}}}
      quoter_item_tiers_delete: {parent: item_id, via: {tool: quoter_item_tiers_get, arguments: {id: $id}}}
      quoter_item_option_values_create: {parent: item_id, via: {tool: quoter_item_options_get, arguments: {id: $item_option_id}}}
      quoter_item_option_values_update: {parent: item_id, via: {tool: quoter_item_option_values_get, arguments: {id: $id}}}
      quoter_item_option_values_delete: {parent: item_id, via: {tool: quoter_item_option_values_get, arguments: {id: $id}}}
  - noun: agreement
    qualifiers: [billing_cycle, billing_cost_currency_code]
    set_by: [lm_agreements_update, lm_contracts_update]
    read: {tool: lm_agreements_get, arguments: {agreement_id: $id}, at: agreement}
    children: items
    lists: [{tool: lm_agreements_get, arguments: {agreement_id: $id}, at: agreement.line_items, key: agreement_item_id}]
    amounts: [unit_price, total_price]
    writes:
      lm_agreements_items_create: {parent: agreement_id}
      lm_agreements_items_update: {parent: agreement_id}
      lm_agreements_items_delete: {parent: agreement_id}
  # No read lists all that these two govern. An initiative shows its own currency, which is checked with its budget.
  - {noun: client, qualifiers: [display_currency], set_by: [lm_clients_bulk_update], children: budgets and replacement costs}
  - {noun: account, qualifiers: [display_currency], set_by: [lm_account_settings_update], children: budgets and replacement costs}

# Arguments that choose how a write is made, and are not values of the record.
options: [expected_permission_keys, expected_direct_permission_keys, expected_effective_permission_keys,
  fields, update_scope, defer_outlook_sync, dry_run, budget_role, scope, dashboard, file, file_name, file_path]

# The last words of the names of writes that link, and of their opposites.
links: {attach: detach, add: remove, assign: unassign, map: unmap, archive: restore}

# Single writes. `keeps` lists the fields of a PUT that stay when left out, though the contract does not say so.
tools:
  lm_initiatives_schedule_update:
    forms: [[target_start_date, target_end_date, target_precision], [fiscal_quarter]]
    implies: {fiscal_quarter: {target_precision: Quarter}}
  lm_initiatives_status_update:
    forms: [[initiative_status_id], [status]]
  lm_assessments_question_internal_comment_update: &comment
    forms: [[comment_json], [comment_plain_text]]
  lm_assessments_question_public_comment_update: *comment
  lm_initiatives_items_update: {erases: the one-time and recurring items that it leaves out}
  lm_initiatives_template_apply: {erases: "the budget, recurring costs and action items", fills: action items}
  lm_initiatives_assets_attach: {undo_loses: the old budget roles of devices that were attached already, undo_loses_with: budget_role}
  lm_account_settings_update: {undo_loses: the old display_currency, undo_loses_with: display_currency}
  lm_initiatives_assets_detach: {undo_loses: the budget roles of the devices}
  lm_meetings_create: &recurring
    series: {recurrence: ""}
  lm_meetings_create_v2: *recurring
  lm_assessment_question_answer_clear: {erases: the answer}
  lm_hardware_custom_fields_values_unassign: {erases: the field's values}
  lm_hardware_type_update: {record: device, target: hardware_keys, erases: any override of the replacement cost}
  lm_hardware_visibility_update: {record: device, target: hardware_keys}
  lm_hardware_replacement_cost_update: {record: device, target: hardware_keys}
  lm_hardware_overrides_update: {record: device, target: hardware_asset_id, overrides: true}
  lm_meetings_update: &meeting
    keeps: [recurrence, outlook_linking_disabled, outlook_agenda_sync_enabled, outlook_teams_meeting_enabled]
    together: [starts_at, ends_at]
    series: {recurrence: "", update_scope: ThisAndFuture}
    # The contract gives no default scope, and does not say that a series outlives an update without its recurrence.
    alone: {update_scope: ThisMeetingOnly}
  lm_meetings_update_v2: *meeting
  lm_meetings_series_delete: {action: none, erases: every meeting of the series}
  lm_agreements_bulk_delete: {record: lm_agreements_get, target: agreement_ids, action: delete}
  lm_agreements_items_create: {record: agreement_item}
  lm_agreements_items_update: {record: agreement_item, target: agreement_item_id}
  lm_agreements_items_delete: {record: agreement_item, target: agreement_item_id}
  lm_contacts_bulk_update: {record: lm_contacts_get, target: contact_ids}
  lm_clients_bulk_update: {record: lm_clients_get, target: client_ids}
  lm_clients_access_group_update: {record: lm_clients_get, target: client_ids}
  lm_licenses_assign: {record: lm_clients_get, target: client_ids, action: none}
  lm_licenses_unassign: {record: lm_clients_get, target: client_ids, action: none}
  lm_clients_account_team_update: {record: lm_clients_get, target: client_ids, action: none}
  lm_clients_key_contacts_update: {action: none, erases: the key contacts that it leaves out}
  lm_meetings_deliverables_detach: {action: none}
  lm_assessments_evaluate: {action: none}
  lm_initiatives_archive: &archivedInitiatives
    members: {tool: lm_initiatives_list_v2, arguments: {include_internal: true, filter: {is_archived: true}}, key: id}
  lm_initiatives_restore: *archivedInitiatives
  lm_goals_archive: &archivedGoals
    members: {tool: lm_goals_list, arguments: {filter: {is_archived: true}}, key: id}
  lm_goals_restore: *archivedGoals
  lm_agreements_assets_attach: &agreementAssets
    members: {tool: lm_agreements_get, arguments: {agreement_id: $id}, at: agreement.assets}
  lm_agreements_assets_detach: *agreementAssets
  lm_meetings_user_attendees_add: &users
    members: {tool: lm_meetings_get, arguments: {id: $id}, at: meeting.user_attendee_ids}
  lm_meetings_user_attendees_remove: *users
  lm_meetings_contact_attendees_add: &contacts
    members: {tool: lm_meetings_get, arguments: {id: $id}, at: meeting.contact_attendees, key: id}
  lm_meetings_contact_attendees_remove: *contacts
  lm_meetings_notes_attach:
    members: &notes {tool: lm_meetings_notes_list, arguments: {meeting_id: $id}, key: note_id}
    sole:
      - {what: the meeting's link to its note, of: meeting_id, removed_by: lm_meetings_notes_detach,
         tool: lm_meetings_notes_list, arguments: {meeting_id: $meeting_id}, key: note_id, name: title}
      - {what: the note's link to another record, of: note_id, removed_by: lm_meetings_notes_detach,
         tool: lm_notes_get, arguments: {id: $note_id}, at: linked_item, key: id, name: title}
  lm_meetings_notes_detach: {members: *notes}
  # A meeting has one ticket too, but the contract says that it must have none yet.
  lm_action_items_ticket_attach: &ticket
    sole:
      - {what: the action item's link to its ticket, of: action_item_id, removed_by: lm_action_items_ticket_detach,
         tool: lm_action_items_get, arguments: {id: $action_item_id}, at: ticket_link_state}
  lm_action_items_ticket_create: *ticket
  lm_initiatives_opportunity_attach: &opportunity
    sole:
      - {what: the initiative's link to its opportunity, of: initiative_id, removed_by: lm_initiatives_opportunity_delete,
         tool: lm_initiatives_opportunity_get, arguments: {initiative_id: $initiative_id}, at: opportunity, key: opportunity_id}
  lm_initiatives_opportunity_create: *opportunity
  lm_initiatives_tags_assign: &tags
    members: {tool: lm_initiatives_get, arguments: {id: $id}, at: initiative.tag_ids}
  lm_initiatives_tags_unassign: *tags
  br_backups_retire:
    matches:
      noun: backup job
      tool: br_backups_list_devices
      arguments: {history_days: 1}
      name: "[client.br_company_name,br_device_name,br_job_name]"
      by:
        client_id: [client.client_id]
        client_name: [client.name, client.br_company_name]
        device_id: [device_id]
        device_name: [device_name, br_device_name]
        job_name: [br_job_name]
        no_result_in: []
  cm_action_items_map: {fills: requirements}
  cm_vendors_contacts_update: {replaces: true}
  cm_policies_upsert_section: {action: none, upserts: id, keeps: [title, description]}
  quoter_item_group_assignments_create: {action: create}
  quoter_item_group_assignments_delete: {action: delete}
  quoter_quotes_create:
    client: contact.client_id
    known_by: {contact.email: contacts.#.email}
    brief: [id, name, number, custom_number, stage, currency_iso, totals, url, "sections.#.{id,name}"]
  quoter_quotes_delete: {erases: any other revisions of the quote}
  quoter_quotes_create_section: {record: quote_section, several: true}
  quoter_quotes_sections_update: {record: quote_section, target: section_id}
  quoter_quotes_sections_delete: {record: quote_section, target: section_id}
  quoter_quotes_create_section_line_item: {record: quote_line, several: true}
  quoter_quotes_update_line_item: {record: quote_line, target: line_item_id}
  quoter_quotes_sections_line_items_delete: {record: quote_line, target: line_item_id}
