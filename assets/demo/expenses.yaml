openapi: 3.1.0
info:
  title: Expenses
  version: 1.0.0
  description: A small company's expense claims, in US dollars.
security:
  - apiKey: []
paths:
  /expenses:
    get:
      operationId: listExpenses
      summary: Lists expenses, newest first.
      parameters: &filters
        - name: month
          in: query
          description: Only this month, such as 2027-01.
          schema: { type: string, pattern: '^\d{4}-\d{2}$' }
        - name: status
          in: query
          description: Pending expenses are waiting for approval.
          schema: { type: string, enum: [pending, approved, rejected] }
        - { name: category, in: query, schema: { $ref: '#/components/schemas/Category' } }
        - { name: team, in: query, schema: { $ref: '#/components/schemas/Team' } }
      responses:
        '200': { description: The expenses. }
    post:
      operationId: createExpense
      summary: Files an expense, which then waits for approval.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [merchant, amount, category, team]
              properties:
                merchant: { type: string, minLength: 1, maxLength: 100 }
                amount: { type: number, exclusiveMinimum: 0, maximum: 1000000, description: In US dollars. }
                category: { $ref: '#/components/schemas/Category' }
                team: { $ref: '#/components/schemas/Team' }
                date: { type: string, format: date, description: The default is today. }
                note: { type: string, maxLength: 500, description: What it was for. }
      responses:
        '201': { description: The new expense. }
  /expenses/{id}:
    parameters:
      - $ref: '#/components/parameters/Id'
    get:
      operationId: getExpense
      summary: Shows one expense.
      responses:
        '200': { description: The expense. }
    delete:
      operationId: deleteExpense
      summary: Deletes an expense for good.
      responses:
        '204': { description: It is gone. }
  /expenses/{id}/decision:
    put:
      operationId: decideExpense
      summary: Approves or rejects an expense.
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [status]
              properties:
                status: { type: string, enum: [approved, rejected] }
      responses:
        '200': { description: The expense. }
  /expenses/{id}/flag:
    put:
      operationId: flagExpense
      summary: Flags an expense for the finance team, such as a likely duplicate.
      parameters:
        - $ref: '#/components/parameters/Id'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: { type: string, minLength: 1, maxLength: 500 }
      responses:
        '200': { description: The expense. }
  /summary:
    get:
      operationId: summarizeSpending
      summary: Adds up spending, in all and by category.
      parameters: *filters
      responses:
        '200': { description: The totals. }
components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Api-Key }
  parameters:
    Id:
      name: id
      in: path
      required: true
      description: The expense's number, such as 1001.
      schema: { type: integer, minimum: 1 }
  schemas:
    Category: { type: string, enum: [travel, lodging, meals, software, equipment, events] }
    Team: { type: string, enum: [engineering, sales, marketing, operations] }
