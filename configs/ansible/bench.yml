# Runs one experiment, or one scan, over an inventory, a shard on each host, and merges what comes back.
#
#   ansible-playbook -i hosts.ini bench.yml -e '{"variants": ["nvme-tcp-direct-send"], "flags": ["--machine", "counted"]}'
#   ansible-playbook -i hosts.ini bench.yml -e '{"scan": "v7.3..for-next", "flags": ["--kernel", "/srv/linux"]}'
#
# Each host needs patchbench, and the files that "variants" and "flags" name. A host that is lost, or whose run
# breaks, does not stop the others; the merged run then says what it lacks.
- name: Measure
  hosts: all
  gather_facts: false
  ignore_unreachable: true
  vars:
    defaults: &defaults
      program: "{{ patchbench | default('patchbench') }}"
      results: "{{ (results_dir | default('patchbench-results')) if (results_dir | default('')).startswith('/') else lookup('env', 'PWD') ~ '/' ~ (results_dir | default('patchbench-results')) }}"
    hosts_in_order: "{{ ansible_play_hosts_all | sort }}"
    # A scan keeps its database, so that the next measures only what is new.
    database: "patchbench-{{ 'scan' if scan is defined else run_label }}.db"
  tasks:
    - name: Name the run, so that its shards find each other
      ansible.builtin.set_fact:
        run_label: "{{ label | default('lab-' ~ now(utc=true, fmt='%Y%m%dT%H%M%S')) }}"
      run_once: true

    - name: Run this host's shard
      ansible.builtin.command:
        argv: >-
          {{ [defaults.program, 'scan' if scan is defined else 'run', '--db', database, '--label', run_label,
              '--shard', (hosts_in_order.index(inventory_hostname) + 1) ~ '/' ~ hosts_in_order | length]
             + ([] if scan is defined else ['--rounds', ((rounds_per_host | default(6) | int) * hosts_in_order | length) | string])
             + flags | default([]) + ['--'] + ([scan] if scan is defined else variants) }}
      async: "{{ deadline_s | default(604800) }}"
      poll: 0
      register: shard
      ignore_errors: true

    # A task's own polling would keep trying a lost host until the deadline.
    - name: Wait for it
      ansible.builtin.async_status:
        jid: "{{ shard.ansible_job_id }}"
      register: progress
      until: progress.finished | default(true)
      delay: "{{ poll_s | default(15) }}"
      retries: "{{ (deadline_s | default(604800) | int) // (poll_s | default(15) | int) }}"
      when: shard.ansible_job_id is defined
      ignore_errors: true

    - name: Fetch its database, whole or not
      ansible.builtin.fetch:
        src: "{{ database }}"
        dest: "{{ defaults.results }}/{{ run_label }}/{{ inventory_hostname }}.db"
        flat: true
      ignore_errors: true

- name: Merge
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    defaults: *defaults
    run_label: "{{ hostvars[groups['all'][0]].run_label }}"
    shards: "{{ query('fileglob', defaults.results ~ '/' ~ run_label ~ '/*.db') | sort }}"
  tasks:
    - name: Merge the shards
      ansible.builtin.command:
        argv: "{{ [local_patchbench | default('patchbench'), 'merge', '--db', defaults.results ~ '/results.db'] + shards }}"

    - name: Make the report
      ansible.builtin.command:
        argv: "{{ [local_patchbench | default('patchbench'), 'report', '--db', defaults.results ~ '/results.db', run_label] }}"
      register: report
      changed_when: false
      when: scan is not defined

    # It measures what a lost host has left, and writes the mails.
    - name: Finish the scan
      ansible.builtin.command:
        argv: >-
          {{ [local_patchbench | default('patchbench'), 'scan', '--db', defaults.results ~ '/results.db',
              '--mail', defaults.results ~ '/outbox'] + flags | default([]) + ['--', scan] }}
      register: scanned
      failed_when: scanned.rc not in [0, 1, 3]
      when: scan is defined

    - name: Show it
      ansible.builtin.debug:
        msg: "{{ (scanned if scan is defined else report).stdout_lines }}"
